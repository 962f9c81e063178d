"""The layers, a file each, with the derivative beside the operation. Start with `linear.py`."""
