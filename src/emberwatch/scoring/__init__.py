"""Splits, metrics, intervals and the verdict: how every learned model is judged. NumPy only."""
