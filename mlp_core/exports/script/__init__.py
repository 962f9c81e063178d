"""A run as a short program that trains it again without MLP Lab, and the data beside it."""
