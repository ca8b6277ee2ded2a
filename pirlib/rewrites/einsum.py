"""`einsum`, as sums, transposes and matrix products."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import extents, flattened, product, reshaped, total, transposed, unsqueezed
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site

_UNNAMED = "9876543210"
"""The letters for the axes of an ellipsis, which are aligned at the back."""


class _Term(NamedTuple):
    tensor: Tensor
    letters: str

    def size(self, letter: str) -> int:
        return self.tensor.shape[self.letters.index(letter)]

    def keeping(self, needed: str) -> _Term:
        """Sum over the other letters."""
        gone = [axis for axis, letter in enumerate(self.letters) if letter not in needed]
        tensor = total(self.tensor, gone, keepdim=False).cast(self.tensor.dtype) if gone else self.tensor
        return _Term(tensor, _among(self.letters, needed))

    def as_axes(self, letters: str) -> Tensor:
        """Bring the axes into this order, with one of size 1 for each letter that it lacks."""
        order = [self.letters.index(letter) for letter in letters if letter in self.letters]
        x = self.tensor if order == sorted(order) else transposed(self.tensor, order)
        lacking = [axis for axis, letter in enumerate(letters) if letter not in self.letters]
        return unsqueezed(x, lacking) if lacking else x


def _among(letters: str, others: str) -> str:
    return "".join(letter for letter in letters if letter in others)


def _outside(letters: str, others: str) -> str:
    return "".join(letter for letter in letters if letter not in others)


@decomposes("einsum")
def einsum(site: Site) -> Tensor:
    given, arrow, wanted = site["equation"].replace(" ", "").partition("->")
    terms = []
    for x, letters in zip(site.members(0), given.split(","), strict=True):
        unnamed = x.rank - len(letters.replace("...", ""))
        terms.append(_Term(x, letters.replace("...", _UNNAMED[len(_UNNAMED) - unnamed :])))
    require(all(len(set(letters)) == len(letters) for _, letters in terms), "it takes a diagonal")
    counts = Counter("".join(letters for _, letters in terms))
    if not arrow:
        wanted = "..." + "".join(sorted(letter for letter in counts if letter.isalpha() and counts[letter] == 1))
    wanted = wanted.replace("...", _among(_UNNAMED, "".join(counts)))
    result, *others = terms
    for index, other in enumerate(others, 1):
        result = _contracted(result, other, wanted + "".join(letters for _, letters in others[index:]))
    return result.keeping(wanted).as_axes(wanted)


def _contracted(left: _Term, right: _Term, needed: str) -> _Term:
    shared = _among(left.letters, right.letters)
    # A letter that broadcasts is summed on each side alone.
    inner = "".join(c for c in _outside(shared, needed) if 1 not in (left.size(c), right.size(c)))
    left, right = left.keeping(needed + inner), right.keeping(needed + inner)
    batch = _among(shared, needed)
    rows, columns = _outside(left.letters, shared), _outside(right.letters, shared)
    letters = batch + rows + columns
    if not inner:
        return _Term(left.as_axes(letters) * right.as_axes(letters), letters)

    def matrices(term: _Term, outer: str) -> Tensor:
        x = term.as_axes(batch + (outer or "_") + inner)
        x = flattened(x, x.rank - len(inner), x.rank - 1)
        return flattened(x, len(batch), x.rank - 2)

    y = product(matrices(left, rows), matrices(right, columns), transposed=True)
    if len(rows) != 1 or len(columns) != 1:
        sizes = extents(y, range(len(batch)))
        for term, outer in ((left, rows), (right, columns)):
            sizes += extents(term.tensor, [term.letters.index(letter) for letter in outer])
        y = reshaped(y, sizes)
    return _Term(y, letters)
