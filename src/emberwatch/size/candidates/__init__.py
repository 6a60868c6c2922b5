"""The candidates that a size model blends. Each scores a fire, higher for larger, and predicts with NumPy alone."""
