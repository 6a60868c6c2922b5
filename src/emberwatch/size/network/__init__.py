"""The sparse network of the burned-area paper: its forward pass, its training loop and its estimator."""
