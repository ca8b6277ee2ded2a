"""One model, from its bytes to its outcome: convert and audit."""
