"""What can be said of an operation from its own bytes and the kinds of its values.

Real programs repeat a few dozen such forms thousands of times, so each is judged once per release.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError, Problem
from pirlib.ir import compact, dialects
from pirlib.ir.attribute_list import BOOKKEEPING, by_name, outline, read_entries, write_entries
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operation, Program
from pirlib.ir.types import Kind
from pirlib.memo import Memo
from pirlib.serde.repairs import NAN_AS_WRITTEN
from pirlib.targets.release import Release, span
from pirlib.verifier.loading import DECLARING, impossible_shape, unreadable_in_attribute
from pirlib.verifier.signature_rules import check_signature
from pirlib.verifier.structure import STRUCTURAL_OPERATORS

_CHECKED_DIALECTS = ("builtin", "pd_op", "cf")
_UNKNOWN = Kind.UNKNOWN.value
_OMITTED = Kind.OMITTED.value


class Form(NamedTuple):
    """`operands` and `results` hold one `Kind` letter each. `raw_attributes` is an outline: constants are cut short."""

    tag: str
    raw_attributes: bytes
    raw_output_attributes: bytes
    operands: str
    results: str

    @staticmethod
    def untyped(op: Operation) -> Form:
        """The form of `op` as far as it shows without looking up its operands."""
        return Form(*_untyped_fields(op))

    @property
    def name(self) -> str:
        return dialects.names_by_tag[self.tag]

    def attributes(self) -> dict[str, Attribute]:
        """Paddle keeps both lists in one namespace."""
        return by_name(read_entries(self.raw_attributes) + read_entries(self.raw_output_attributes))

    def own_attribute_names(self) -> set[str]:
        """Name the attributes that are particular to the operator."""
        return by_name(read_entries(self.raw_attributes)).keys() - set(BOOKKEEPING)

    def after(self, edit: Callable[[Operation], None]) -> Form:
        """Return the form that an edit of the attributes gives."""
        op = Operation(self.tag, write_entries(read_entries(self.raw_attributes)))
        edit(op)
        return self._replace(raw_attributes=bytes(op.raw_attributes))


def _untyped_fields(op: Operation) -> tuple[str, bytes, bytes, str, str]:
    operands = ""
    for operand in op.raw_operands or ():
        operands += _UNKNOWN if operand.id else _OMITTED
    return op.raw_name, outline(op.raw_attributes), b"" + op.raw_output_attributes, operands, _UNKNOWN * len(op.results)


def by_attributes(program: Program) -> dict[Form, list[Operation]]:
    """Group operations by their name and attributes alone. Parameters are left out."""
    groups = defaultdict(list)
    for block in program.blocks():
        for op in block.ops:
            if op.raw_name != compact.TAG:
                groups[op.raw_name, outline(op.raw_attributes)].append(op)
    return {Form(tag, attributes, b"", "", ""): ops for (tag, attributes), ops in groups.items()}


def weigh(form: Form) -> int:
    return sum(map(len, form))


@cache
def problems_in(release: Release) -> Memo[Form, tuple[Problem, ...]]:
    """Map each form to what `release` has against it."""
    return Memo(lambda form: tuple(_check(Form(*form), release)), weigh)


_AVAILABILITY = (Code.NO_KERNEL, Code.UNREADABLE, Code.ATTRIBUTE_TOO_NEW, Code.NAN_SPELLING, Code.CUSTOM_OPERATOR)


def fits(form: Form, release: Release) -> bool:
    """Say whether `release` declares such an operation, whether or not it can load and run it."""
    problems = problems_in(release)[form]
    return not problems or all(problem.code in _AVAILABILITY for problem in problems)


def op_fits(op: Operation, release: Release) -> bool:
    """Like `fits`, for the untyped form of an operation. A plain tuple equals it, and is cheaper to make."""
    return fits(_untyped_fields(op), release)  # type: ignore[arg-type]


def _check(form: Form, release: Release) -> Iterator[Problem]:
    try:
        attributes = form.attributes()
    except FormatError as error:
        yield error.problem
        return
    if not form.raw_attributes:
        yield Problem(Code.MALFORMED, 'the operator lacks its attribute list "A"')
    if NAN_AS_WRITTEN in form.raw_attributes:
        yield Problem(Code.NAN_SPELLING, 'an attribute is spelled "NaN", which no release reads')
    for name, attribute in attributes.items():
        if unreadable := unreadable_in_attribute(attribute):
            yield unreadable.problem(f"attribute {name} holds")
    if form.name in DECLARING and (shape := attributes.get("shape")) and shape.kind is AttrKind.INTARRAY:
        yield from impossible_shape(shape.value)
    for tag in release.unreadable:
        if f'"#":"{tag}"'.encode() in form.raw_attributes:
            yield Problem(Code.ATTRIBUTE_TOO_NEW, of_target=f"cannot load attributes tagged {tag}")
    yield from _check_operator(form, attributes, release)


def _check_operator(form: Form, attributes: dict[str, Attribute], release: Release) -> Iterator[Problem]:
    name = form.name
    dialect_id = form.tag.partition(".")[0]
    if dialect_id not in dialects.DIALECTS:
        message = f"no release can load the dialect {dialect_id!r}, which has no known number"
        yield Problem(Code.UNREADABLE, message, is_novel=dialect_id.isdigit())
    elif dialects.DIALECTS[dialect_id] not in _CHECKED_DIALECTS:
        yield Problem(Code.CUSTOM_OPERATOR, "the operator is not Paddle's own, so it was not checked")
    elif name in release.signatures:
        yield from check_signature(name, release.signatures[name], attributes, form.operands, form.results)
        if release.lacks_kernel(name):
            yield Problem(Code.NO_KERNEL, of_target="declares the operator but has no CPU kernel for it")
    elif having := release.having(name):
        yield Problem(Code.MISSING_OPERATOR, of_target=f"lacks the operator; it exists in {span(having)}")
    elif name not in STRUCTURAL_OPERATORS:
        yield Problem(Code.UNKNOWN_OPERATOR, f"no release up to {release.line[-1]} has the operator", is_novel=True)
