# From 3.2.0 to 3.2.1: the signatures are the same.
