"""Tools for supporting a new Paddle release: read its signatures, draft its patch, check all patches."""
