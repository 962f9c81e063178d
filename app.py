"""MLP Lab. Start it with `streamlit run app.py`."""

from mlp_core.ui.shell import run_app

run_app()
