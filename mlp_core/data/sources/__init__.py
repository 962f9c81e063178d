"""Where data sets come from: shipped, downloaded or imported."""
