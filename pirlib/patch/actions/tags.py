"""Actions on a tag wherever it stands: the `type_patches` and `attr_patches` of a patch file."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.diagnostics.codes import Code
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operation, Value
from pirlib.ir.shortcuts import is_compact_parameter, mentions_type, replace_type
from pirlib.patch.actions.retyping import judge_rounding, retyped
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.steps import Action


def _values_defined_by(op: Operation, editor: Editor) -> Iterator[Value]:
    yield from op.results
    blocks = list(op.blocks())
    if op is editor.program.block.ops[0]:  # The top-level block belongs to no operator, so its first one stands in.
        blocks.append(editor.program.block)
    for block in blocks:
        yield from (*block.args, *block.kwargs)


class SwapType(Action, frozen=True):
    """Replace a type, also inside tensors, vecs and type attributes. Without `new`, refuse its use."""

    old: str
    new: str | None

    def apply(self, op: Operation, editor: Editor) -> bool:
        nodes: list[Operation | Value] = [*_values_defined_by(op, editor), op]
        mentioning = [node for node in nodes if mentions_type(node, self.old)]
        for node in mentioning:
            if self.new is None:
                raise Refusal(f"it uses the type {self.old}, which the patch deletes", Code.PATCH_MISMATCH)
            editor.touch(node)
            replace_type(node, self.old, self.new)
        return bool(mentioning)

    def inverse(self) -> Action:
        return SwapType(self.new, self.old) if self.new else self

    def __str__(self) -> str:
        return f"replace type {self.old} by {self.new}"


class SwapAttributeKind(Action, frozen=True):
    """Retype every attribute of one kind, also inside arrays. Without `new`, refuse its use."""

    old: AttrKind
    new: AttrKind | None

    def apply(self, op: Operation, editor: Editor) -> bool:
        if is_compact_parameter(op):
            return False  # Its flags and name have no tags in the file.
        changed = False
        for attributes in (op.attributes, op.output_attributes):
            for name, attribute in list(attributes.items()):
                if (swapped := self._swapped(op, editor, name, attribute)) is not attribute:
                    editor.touch(op)
                    attributes[name] = swapped
                    changed = True
        return changed

    def _swapped(self, op: Operation, editor: Editor, name: str, attribute: Attribute) -> Attribute:
        if attribute.kind is self.old:
            if self.new is None:
                raise Refusal(f"attribute {name} is {self.old.label}, which the patch deletes", Code.PATCH_MISMATCH)
            swapped = retyped(attribute, self.new, name)
            judge_rounding(op, editor, name, attribute, swapped)
            return swapped
        if attribute.kind is AttrKind.ARRAY:
            elements = tuple(self._swapped(op, editor, name, element) for element in attribute.value)
            if any(new is not old for new, old in zip(elements, attribute.value, strict=True)):
                return Attribute(AttrKind.ARRAY, elements)
        return attribute

    def inverse(self) -> Action:
        return SwapAttributeKind(self.new, self.old) if self.new else self

    def __str__(self) -> str:
        return f"retype {self.old.label} attributes to {self.new.label if self.new else None}"
