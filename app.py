"""MLP Lab. Start it with `streamlit run app.py`."""

import streamlit as st

from mlp_core.ui import server

if __name__ == "__main__":  # Streamlit runs this file for a visitor, again and again
    from mlp_core.ui.shell import run_app

    run_app()
else:  # and imports it once, to serve it
    app = st.App(
        __file__, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan
    )
