"""Slices with a negative step, whose ends 3.0.0b2 reads differently from all later releases.

There the end -1 means "through the first element", and in `strided_slice` an end below the first element stops short
of it. Later releases read both as Python does.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from pirlib.diagnostics.findings import FormatError
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.constants import list_members
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.formulas import BEFORE_THE_FIRST, axes_of, equals, filled_like, sizes_of, where
from pirlib.rewriting.matching import MISFITS, Match
from pirlib.rewriting.registry import meaning
from pirlib.rewriting.site import Site
from pirlib.targets.release import Release
from pirlib.verifier.forms import Form, fits

BETA = "3.0.0b2"
_SLICES = ("strided_slice", "strided_slice_grad")
_ASSIGNMENTS = (
    "set_value",
    "set_value_",
    "set_value_with_tensor",
    "set_value_with_tensor_",
    "set_value_with_tensor_grad",
)


class Sign(Enum):
    """What a slice says of the release that saved it."""

    BETA = auto()
    LIKELY_BETA = auto()
    """Any later release would take nothing, but no declared size shows that the beta was meant."""
    OPEN = auto()
    """The two differ on some sizes or computed bounds, and nothing shows which was meant."""
    LIKELY_LATER = auto()
    """The end is the one that later releases write for `x[::-1]`."""
    LATER = auto()


class _Axis(NamedTuple):
    """Each bound is None if it is computed."""

    number: int
    start: int | None
    end: int | None
    step: int | None


def signs_in(editor: Editor, release: Release) -> Iterator[tuple[Sign, Operation]]:
    for op in (op for name in _SLICES + _ASSIGNMENTS for op in editor.find(f"pd_op.{name}")):
        if fits(Form.untyped(op), release):
            match = Match(op, editor, release)
            with suppress(FormatError, *MISFITS):  # Damage is for the verifier to report.
                yield from [(sign, op) for axis in _axes(match) if (sign := _sign(match, axis))]


def _sign(match: Match, axis: _Axis) -> Sign | None:
    number, start, end, step = axis
    if (step is not None and step >= 0) or (end is not None and end >= 0):
        return None
    if end is None or step is None:
        return Sign.OPEN
    if match.op.name == "pd_op.strided_slice" and start is not None:
        size, declared = match.input_shape(0)[number], match.shape(match.op.results[0])[number]
        if DYNAMIC not in (size, declared):
            start = max(start, -size)
            in_beta, later = (len(range(size)[start:stop:step]) for stop in (_end_meant(end, size), end))
            if in_beta == later:
                return None
            if declared in (in_beta, later):
                return Sign.BETA if declared == in_beta else Sign.LATER
    if end in (-1, BEFORE_THE_FIRST):
        return Sign.LIKELY_BETA if end == -1 else Sign.LIKELY_LATER
    return None if _known_end(match, axis) == end else Sign.OPEN


def _end_meant(end: int, size: int | None) -> int:
    """Spell an end of the beta as later releases do. An assignment gives no size."""
    if end == -1:
        return BEFORE_THE_FIRST
    return end if size is None else max(end, -size)


def _is_slice(match: Match) -> bool:
    return match.op.name.removeprefix("pd_op.") in _SLICES


def _steps_name(match: Match) -> str:
    return "strides" if _is_slice(match) else "steps"


def _axes(match: Match) -> list[_Axis]:
    numbers = match["axes"]

    def known(name: str) -> list[int | None]:
        members = list_members(match.operand_named(name), match.editor) or [None] * len(numbers)
        return [None if isinstance(member, Operand) else member for member in members]

    return list(map(_Axis, numbers, known("starts"), known("ends"), known(_steps_name(match))))


@meaning
def backward_ends(site: Site) -> bool:
    axes = _axes(site)
    if not site.upgrading or all(axis.step is not None and axis.step >= 0 for axis in axes):
        return False
    meant = [_known_end(site, axis) for axis in axes]
    if meant == [axis.end for axis in axes] and None not in meant:
        return False
    position = [slot.name for slot in site.end.signatures[site.op.name].inputs].index("ends")
    if None not in meant:
        site.set_operand(position, site.integers([end or 0 for end in meant]))
        return True
    ends = limited = site.vector("ends")
    if _is_slice(site):
        x = site.input(0)
        limited = ends.then("maximum", -sizes_of(x, axes_of(x, site["axes"])))
    through_the_first = where(equals(ends, -1), filled_like(ends, BEFORE_THE_FIRST), limited)
    site.set_operand(position, where(site.vector(_steps_name(site)) >= 0, ends, through_the_first))
    return True


def _known_end(match: Match, axis: _Axis) -> int | None:
    if axis.end is None or axis.step is None or axis.step >= 0:
        return None if axis.step is None else axis.end
    size = match.input_shape(0)[axis.number] if _is_slice(match) and axis.end < -1 else None
    return None if size == DYNAMIC else _end_meant(axis.end, size)
