"""Reading a table, for an import and for a model alike.

`formats` opens a file, `records` cuts text into cells, `layout` finds the names among them, and
`sheet` gives named columns of `cells`. `frames` does the same for what a program passes.

What one cell means is decided in `reading`, with `words` and `numbers`. An export hands these three
out as its `prepare`, so they need only NumPy. `rows` applies them to a whole sheet.
"""
