"""The BatchNorm page: a module for each tab."""
