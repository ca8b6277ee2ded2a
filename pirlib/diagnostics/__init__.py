"""Codes, findings and errors."""
