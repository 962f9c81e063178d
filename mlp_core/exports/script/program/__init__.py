"""The source of `train.py`, for all recipes at once. `assembling.py` cuts it down to one.

It is handed out as it stands, so it is in ASCII, and takes nothing but constants from MLP Lab.
"""
