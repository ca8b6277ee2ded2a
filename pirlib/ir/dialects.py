"""Operator names: `pd_op.relu` in code and patches, `1.relu` in a file."""

from __future__ import annotations

from pirlib.ir import compact
from pirlib.memo import Memo

DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op", "4": "dist_op", "-1": "test", "-2": "test1"}
_IDS = {name: number for number, name in DIALECTS.items()}
PARAMETER = "builtin.parameter"


def _name_of(tag: str) -> str:
    dialect, dot, operator = tag.partition(".")
    return PARAMETER if tag == compact.TAG else DIALECTS.get(dialect, dialect) + dot + operator


names_by_tag: Memo[str, str] = Memo(_name_of)


def tag_of(name: str) -> str:
    """A dialect without an id is written under its full name."""
    dialect, dot, operator = name.partition(".")
    return _IDS.get(dialect, dialect) + dot + operator
