"""Data sets and their splits, and the way from a drawing or a photo to a model input."""
