"""Translate a program of the oldest release of PIR back to the legacy format of Paddle 2.6."""

from pirlib.legacy.from_pir.translation import has_legacy_form, translate_back

__all__ = ["has_legacy_form", "translate_back"]
