"""The usual way to build the Predict page: a canvas and three st.plotly_chart bar charts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image
from streamlit_drawable_canvas import st_canvas

from mlp_core import load_model


@st.fragment
def answer() -> None:
    left, *columns = st.columns(4)
    with left:
        drawn = st_canvas(stroke_width=16, width=280, height=280, return_image_data=True)
    ink = np.zeros((280, 280)) if drawn.image_data is None else drawn.image_data[..., 3]
    image = np.asarray(Image.fromarray(ink.astype(np.uint8)).resize((28, 28)))
    for column, name in zip(columns, ("single-layer", "bn-5", "ioc-nn"), strict=True):
        p = load_model(f"mnist/{name}").predict_proba(image[None])[0]
        column.plotly_chart(go.Figure(go.Bar(y=p.tolist(), name=str(ink.sum()))), key=name)


st.set_page_config(layout="wide")
st.title("Baseline")
answer()
