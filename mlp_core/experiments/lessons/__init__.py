"""Lessons: a question, a guess, the runs that settle it and a reading, in one TOML file each."""
