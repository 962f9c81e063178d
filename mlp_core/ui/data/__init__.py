"""The Data page: make a data set, and look after it."""
