"""The least that any Streamlit app with PyTorch does at its start."""

import streamlit as st
import torch

st.title(f"PyTorch {torch.__version__}")
