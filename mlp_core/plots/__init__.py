"""Plotly figures, as plain dictionaries: building one costs microseconds."""
