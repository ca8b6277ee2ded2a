"""Store the signatures that were read from a release's wheel."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pirlib.diagnostics.findings import ConfigError
from pirlib.ir.dtypes import DataType
from pirlib.targets.release import FORK_MARK, Release, as_on_pypi, numbers_of
from pirlib.targets.releases import LISTING, Releases, shipped_releases, signatures_file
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
    return Wheel(as_on_pypi(probed.release), probed.file_version, SignatureTable(lines), defaults)


def store(wheel: Wheel, folder: Path, *, is_learnt: bool = False) -> list[str]:
    """Add a new release or a fork to `folder`, and name the operators that differ from the release that it follows.

    For a release that is already there, write nothing and name what differs from the stored table.
    """
    is_new = not (folder / LISTING).exists()
    releases = shipped_releases() if is_new else Releases(folder)
    if known := next((release for release in releases.sources if release.name == wheel.release), None):
        return wheel.signatures.differences(known.signatures)
    older = _followed_by(wheel.release, releases).signatures
    path = folder / signatures_file(wheel.release)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(wheel.signatures.text_since(older), "utf-8")
    listing = "releases:" if is_new else (folder / LISTING).read_text("utf-8").rstrip()
    entry = f'  - name: "{wheel.release}"\n    file_version: {wheel.file_version}' + "\n    is_learnt: true" * is_learnt
    (folder / LISTING).write_text(f"{listing}\n{entry}\n", "utf-8")
    Releases(folder).newest.defaults.extend(wheel.defaults)
    return wheel.signatures.differences(older)


def _followed_by(name: str, releases: Releases) -> Release:
    if not re.fullmatch(r"\d[\w.]*(\+[\w.-]+)?", name):
        raise ConfigError(f"{name!r} is no name for a release; name a fork after its base, as in 3.3.1+acme")
    base, is_fork, _ = name.partition(FORK_MARK)
    if is_fork:
        if (release := releases.target(base).release).name != base:
            raise ConfigError(f"{base} is not a release of Paddle 3; name a fork after one, as in 3.3.1+acme")
        return release
    newest = max(release for release in releases if not release.is_fork)
    if numbers_of(name) < numbers_of(newest.name):
        remedy = "If it is a fork or a build from source, name it after its base with `--name 3.3.1+acme`"
        raise ConfigError(f"Paddle {name} is older than {newest}, and only newer releases can be added. {remedy}")
    return newest


def _shortened(slot: Slot) -> Slot:
    outer, _, inner = re.sub(r"\w+::", "", slot.type).removesuffix(">").partition("<")
    name = inner or outer
    short = _SHORT_NAMES.get(name) or name.removesuffix("Attribute").lower()
    return slot._replace(type=f"{short}[]" if inner else short)
