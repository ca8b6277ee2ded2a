# From 3.2.1 to 3.2.2: the signatures are the same.
