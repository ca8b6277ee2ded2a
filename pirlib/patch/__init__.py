"""Patches: YAML to steps, the kinds of step, and the editor that applies them."""
