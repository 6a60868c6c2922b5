"""The two papers' experiments, with their baselines and controls."""
