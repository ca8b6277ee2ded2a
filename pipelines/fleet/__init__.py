"""Models in folders: finding them, and putting them into the output."""
