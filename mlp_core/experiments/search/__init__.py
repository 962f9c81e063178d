"""A search over settings: `plan` lays the runs out, and `results` ranks them."""
