"""Commands that renew what the project ships. What measures is in benchmarks/."""
