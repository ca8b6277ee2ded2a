# From 3.0.0rc0 to 3.0.0rc1. The signatures are the same.
