"""Homework as one ZIP: `making` packs it for a student, and `checking` reads it for a lecturer."""
