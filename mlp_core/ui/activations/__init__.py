"""The Activations page: a module for each tab."""
