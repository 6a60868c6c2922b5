"""From readings to checked values, hours and memory, on arrays."""
