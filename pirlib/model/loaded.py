"""The former home of `unusable`."""

from pirlib.model.outcome import unusable

__all__ = ["unusable"]
