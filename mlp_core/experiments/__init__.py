"""Experiments made of several runs: the reference results, label noise and the lessons."""
