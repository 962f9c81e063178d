"""Measurements of a model. Arrays in, arrays out; nothing here changes a model."""
