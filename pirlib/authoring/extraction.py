"""Store the signatures that were read from a release's wheel."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pirlib.diagnostics.findings import ConfigError
from pirlib.ir.dtypes import DataType
from pirlib.targets.releases import Releases, signatures_path
from pirlib.targets.signatures import Signature, SignatureTable, Slot

_SHORT_NAMES = {
    "DenseTensorType": "tensor",
    "DenseTensorArrayType": "tensor_array",
    "SelectedRowsType": "selected_rows",
    "SparseCooTensorType": "sparse_coo",
    "SparseCsrTensorType": "sparse_csr",
    "ArrayAttribute": "[]",
    "Int32Attribute": "i32",
    "Int64Attribute": "i64",
    "FloatAttribute": "f32",
    "DoubleAttribute": "f64",
    "DataTypeAttribute": "dtype",
    "DataLayoutAttribute": "layout",
}


class Wheel(NamedTuple):
    release: str
    file_version: int
    signatures: SignatureTable
    defaults: dict[str, dict[str, Any]] = {}


class _Operator(msgspec.Struct):
    inputs: list[Slot]
    attributes: list[Slot]
    outputs: list[Slot]
    cpu: list[str]
    defaults: dict[str, Any]

    def signature(self) -> Signature:
        inputs, attributes, outputs = (tuple(map(_shortened, s)) for s in (self.inputs, self.attributes, self.outputs))
        savable = frozenset(dtype for dtype in DataType if dtype.type_tag and dtype.value in self.cpu)
        return Signature(inputs, attributes, outputs, savable)


class _Probed(msgspec.Struct):
    release: str
    file_version: int
    signatures: dict[str, _Operator]


def wheel_from(answer: object) -> Wheel:
    """Take what a real Paddle answers when it is asked for its signatures."""
    probed = msgspec.convert(answer, _Probed)
    lines = {name: str(operator.signature()) for name, operator in probed.signatures.items()}
    defaults = {name: operator.defaults for name, operator in probed.signatures.items()}
    return Wheel(probed.release, probed.file_version, SignatureTable(lines), defaults)


def store(wheel: Wheel, folder: Path) -> list[str]:
    """Add a new release to `folder`, and name the operators that differ from the one before.

    For a release that is already there, write nothing and name what differs from the stored table.
    """
    releases = Releases(folder)
    if known := next((release for release in releases if release.name == wheel.release), None):
        return wheel.signatures.differences(known.signatures)
    numbers = [tuple(map(int, re.findall(r"\d+", name))) for name in (wheel.release, releases.newest.name)]
    if numbers[0] < numbers[1]:
        raise ConfigError(f"Paddle {wheel.release} is older than {releases.newest}; only newer releases can be added")
    older = releases.newest.signatures
    signatures_path(folder, wheel.release).write_text(wheel.signatures.text_since(older), "utf-8")
    releases.newest.defaults.extend(wheel.defaults)
    with (folder / "releases.yaml").open("a", encoding="utf-8") as listing:
        listing.write(f'  - name: "{wheel.release}"\n    file_version: {wheel.file_version}\n')
    return wheel.signatures.differences(older)


def _shortened(slot: Slot) -> Slot:
    outer, _, inner = re.sub(r"\w+::", "", slot.type).removesuffix(">").partition("<")
    name = inner or outer
    short = _SHORT_NAMES.get(name) or name.removesuffix("Attribute").lower()
    return slot._replace(type=f"{short}[]" if inner else short)
