"""Changing a program: the editor that can undo, steps, and the builder of new operators."""
