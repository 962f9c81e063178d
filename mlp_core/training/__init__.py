"""Recipes and the one training loop behind the app, the command line and the shipped models."""
