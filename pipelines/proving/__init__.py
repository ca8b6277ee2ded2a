"""Run an original and its conversion on the same inputs, and say whether they agree. These modules import NumPy."""
