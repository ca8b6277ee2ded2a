"""Asking a real Paddle, in a process of its own."""
