"""Data sets and their splits, and the way from a drawing, a photo or a row to a model input."""
