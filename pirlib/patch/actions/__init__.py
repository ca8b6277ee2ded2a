"""The actions of the patch language, each with its inverse."""
