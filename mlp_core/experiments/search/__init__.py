"""A search over settings: `plan` lays the runs out, and `results` reads them."""
