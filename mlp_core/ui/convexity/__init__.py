"""The Convexity page: a module for each tab."""
