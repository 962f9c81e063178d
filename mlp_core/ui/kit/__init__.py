"""What several pages share about models, data sets and runs."""
