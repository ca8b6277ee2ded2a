"""The Beam steps inside the public transforms."""
