"""Shared widgets: the only part of mlp_core that imports Streamlit."""

import os

# Streamlit runs every rerun in a new thread, for which OpenMP would start a new team of helpers
# that spin on the other cores. This has to be set before PyTorch is imported.
os.environ["OMP_NUM_THREADS"] = "1"
