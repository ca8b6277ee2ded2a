"""Actions on an operator's attributes."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.ir import compact, dialects
from pirlib.ir.attribute_list import Attributes
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operation
from pirlib.ir.shortcuts import edit_alike
from pirlib.patch.actions.retyping import judge_rounding, retyped
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.registry import DERIVED_ATTRIBUTES
from pirlib.rewriting.steps import Action, Irreversible


def _holder(op: Operation, name: str) -> Attributes | None:
    """Paddle's actions reach both lists, whichever spelling is used."""
    attributes = op.attributes
    if name in attributes:
        return attributes
    return op.output_attributes if name in op.output_attributes else None


def _as_stored(op: Operation, name: str, value: Attribute) -> Attribute:
    """Patches set a parameter's flags with a plain bool; Paddle holds them as arrays of one."""
    is_flag = op.name == dialects.PARAMETER and name in compact.FLAGS + compact.OUTPUT_FLAGS
    return Attribute(AttrKind.ARRAY, (value,)) if is_flag and value.kind is AttrKind.BOOL else value


class _Presence(Action, frozen=True):
    name: str
    value: Attribute | str | None
    """What an operator without the attribute behaves as if it held, or the rewrite that derives that."""
    on_outputs: bool = False
    any_value: bool = False
    """Whether the attribute may be dropped whatever it holds."""

    def _implied(self, op: Operation, editor: Editor) -> Attribute | None:
        if isinstance(self.value, str):
            return DERIVED_ATTRIBUTES[self.value](op, editor)
        return self.value and _as_stored(op, self.name, self.value)


class AddAttribute(_Presence, frozen=True):
    def apply(self, op: Operation, editor: Editor) -> bool:
        if _holder(op, self.name) is not None or not (value := self._implied(op, editor)):
            return False
        editor.touch(op)
        (op.output_attributes if self.on_outputs else op.attributes)[self.name] = value
        return True

    def inverse(self) -> Action:
        return DropAttribute(self.name, self.value, self.on_outputs, self.any_value)

    def __str__(self) -> str:
        return f"add attribute {self.name}"


class DropAttribute(_Presence, frozen=True):
    def apply(self, op: Operation, editor: Editor) -> bool:
        if (holder := _holder(op, self.name)) is None:
            return False
        implied = None if self.any_value else self._implied(op, editor)
        if implied and holder[self.name].unwrap() != implied.unwrap():
            message = f"attribute {self.name} is {holder[self.name]}, and dropping it would make it {implied}"
            raise Refusal(message, Code.VALUE_MATTERS)
        editor.touch(op)
        del holder[self.name]
        return True

    def is_about(self, op: Operation) -> bool:
        return _holder(op, self.name) is not None

    def inverse(self) -> Action:
        if self.value is None:
            return Irreversible(self)
        return AddAttribute(self.name, self.value, self.on_outputs, self.any_value)

    def __str__(self) -> str:
        return f"drop attribute {self.name}"


class SetAttribute(Action, frozen=True):
    name: str
    value: Attribute
    was: Attribute | None = None

    def apply(self, op: Operation, editor: Editor) -> bool:
        holder = _holder(op, self.name)
        value = _as_stored(op, self.name, self.value)
        if holder is None or holder[self.name].encode() == value.encode():
            return False
        if self.was and holder[self.name] != _as_stored(op, self.name, self.was):
            message = f"attribute {self.name} is {holder[self.name]}, but the patch replaces only {self.was}"
            raise Refusal(message, Code.VALUE_MATTERS)
        editor.touch(op)
        holder[self.name] = value
        return True

    def may_have_changed(self, op: Operation) -> bool:
        return _holder(op, self.name) is not None

    def inverse(self) -> Action:
        return SetAttribute(self.name, self.was, self.value) if self.was else Irreversible(self)

    def __str__(self) -> str:
        return f"set attribute {self.name}"


class RenameAttribute(Action, frozen=True):
    name: str
    new_name: str

    def apply(self, op: Operation, editor: Editor) -> bool:
        if (holder := _holder(op, self.name)) is None or self.name == self.new_name:
            return False
        if _holder(op, self.new_name) is not None:
            raise Refusal(f"attribute {self.name} cannot be renamed: {self.new_name} exists", Code.NAME_TAKEN)
        editor.touch(op)
        holder.rename(self.name, self.new_name)
        return True

    def is_about(self, op: Operation) -> bool:
        return any(_holder(op, name) is not None for name in (self.name, self.new_name))

    def inverse(self) -> Action:
        return RenameAttribute(self.new_name, self.name)

    def __str__(self) -> str:
        return f"rename attribute {self.name} to {self.new_name}"


class RetypeAttribute(Action, frozen=True):
    """Widen or narrow an attribute, or each element of an array."""

    name: str
    kind: AttrKind
    was: AttrKind | None = None
    elements: bool = False
    rounding_judged: bool = False
    """Whether a rewrite in the same patch accounts for what rounding to float32 does."""

    def apply(self, op: Operation, editor: Editor) -> bool:
        editor.touch(op)
        if self.kind is AttrKind.F32:  # Rounding is judged by the tensors too.
            return self._retype(op, editor)
        return edit_alike(op, self, lambda: self._retype(op, editor))

    def _retype(self, op: Operation, editor: Editor) -> bool:
        if (holder := _holder(op, self.name)) is None:
            return False
        old = holder[self.name]
        if self.elements and old.kind is not AttrKind.ARRAY:
            raise Refusal(f"attribute {self.name} is {old.label}, not an array", Code.PATCH_MISMATCH)
        stored_as_array = self.elements or _as_stored(op, self.name, Attribute(self.kind)).kind is not self.kind
        items = old.value if stored_as_array and old.kind is AttrKind.ARRAY else (old,)
        if all(item.kind is self.kind or self.was not in (None, item.kind) for item in items):
            return False
        new = tuple(retyped(item, self.kind, self.name) for item in items)
        if not self.rounding_judged:
            for before, after in zip(items, new, strict=True):
                judge_rounding(op, editor, self.name, before, after)
        holder[self.name] = Attribute(AttrKind.ARRAY, new) if self.elements else new[0]
        return True

    def may_have_changed(self, op: Operation) -> bool:
        return _holder(op, self.name) is not None

    def inverse(self) -> Action:
        if self.was is None:
            return Irreversible(self)
        return RetypeAttribute(self.name, self.was, self.kind, self.elements, self.rounding_judged)

    def __str__(self) -> str:
        return f"retype {self.name} to {self.kind.label}{'[]' if self.elements else ''}"
