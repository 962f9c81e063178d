"""Measurements. Run each from the top folder: python -m benchmarks.NAME"""
