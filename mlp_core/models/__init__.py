"""The four networks, BatchNorm, the convexity constraint, saving and loading."""
