"""One or more small calls of every operator that an inference export can hold, by family."""

from . import algebra, detection, elementwise, layers, movement, quantisation, reductions, sampling, sequences, sparse

FAMILIES = (algebra, detection, elementwise, layers, movement, quantisation, reductions, sampling, sequences, sparse)
CASES = [case for family in FAMILIES for case in family.CASES]
