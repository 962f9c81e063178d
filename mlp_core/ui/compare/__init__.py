"""The Compare page: a module for each tab."""
