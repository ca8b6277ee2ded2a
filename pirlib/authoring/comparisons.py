"""Which operators have been run in two releases, so that a silent change in them could have been seen."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from pirlib.targets.releases import SHIPPED, shipped_releases

COMPARED_FILE = SHIPPED / "compared.txt"
_HEADER = "# The operators whose outputs were compared between two releases. `python -m tests.paddle.sweep` adds to it."
_DIALECT = "pd_op."


class Role(StrEnum):
    FORWARD = "Forward"
    IN_PLACE = "In place"
    GRADIENT = "Gradient"


def kind_of(operator: str) -> Role:
    if "grad" in operator.replace("sparse_grad", "").split("_"):  # Optimisers take a `sparse_grad`.
        return Role.GRADIENT
    return Role.IN_PLACE if operator.endswith("_") else Role.FORWARD


def compared_operators(path: Path = COMPARED_FILE) -> set[str]:
    return {_DIALECT + line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")}


def record_compared(operators: Iterable[str], path: Path = COMPARED_FILE) -> None:
    """Add to the list. Control flow and builtin operators have no kernels of their own, and are left out."""
    names = set(filter(shipped_releases().newest.having, compared_operators(path) | set(operators)))
    path.write_text("\n".join([_HEADER, *sorted(name.removeprefix(_DIALECT) for name in names), ""]), "utf-8")


def uncompared(path: Path = COMPARED_FILE) -> str:
    """Count the newest release's CPU operators by kind, and name those that were never compared, in Markdown."""
    release = shipped_releases().newest
    compared = compared_operators(path)
    counts = [f"| With a CPU kernel in {release} | All | Compared | Never compared |", "| --- | --- | --- | --- |"]
    lists = []
    for kind in Role:
        names = {name for name, signature in release.signatures.items() if signature.cpu and kind_of(name) is kind}
        rest = sorted(names - compared)
        counts.append(f"| {kind} | {len(names)} | {len(names) - len(rest)} | {len(rest)} |")
        listed = ", ".join(f"`{name.removeprefix(_DIALECT)}`" for name in rest)
        lists += ["", f"### {kind}, never compared", "", textwrap.fill(listed or "None", 120)]
    return "\n".join([*counts, *lists, ""])
