"""Files: what kind each is, programs to and from bytes, and weights headers."""
