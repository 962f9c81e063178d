"""Quicker ways to the same step, each tested against the readable one."""
