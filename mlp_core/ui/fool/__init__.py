"""The Fool it page: input + noise = result, and what every network makes of it."""
