"""Shared widgets: the only part of mlp_core that imports Streamlit."""
