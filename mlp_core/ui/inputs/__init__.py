"""Where the input comes from: the canvas, a gallery or an upload."""
