"""The Convexity page."""
