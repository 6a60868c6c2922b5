"""Fire danger indices: pure formulas on numbers and arrays."""
