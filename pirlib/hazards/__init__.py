"""Ways in which a sound program goes wrong in real Paddle, and their cures."""
