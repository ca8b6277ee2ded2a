"""Weights that Paddle 3.3.1 saved with `separate_parameters=True`."""

import io

import pytest

import pirlib
from pirlib import Code, ModelFiles
from tests.support import LFS_POINTER, ODD_FILES, tree

FILES = tree(ODD_FILES / "separate-parameters")
PROGRAM = FILES.pop("__model__.json")
FIRST, *_, LAST = sorted(FILES)


@pytest.mark.parametrize(
    ("changes", "code", "culprit"),
    [
        ({}, None, None),
        ({FIRST: None}, Code.WEIGHTS_MISSING, FIRST),
        ({LAST: LFS_POINTER}, Code.WEIGHTS_LFS_POINTER, LAST),
        ({LAST: FILES[FIRST]}, Code.WEIGHTS_MISMATCH, LAST),
        ({FIRST: None, LAST: FILES[LAST][:-1]}, Code.WEIGHTS_CUT_SHORT, LAST),
    ],
)
def test_every_file_is_checked_and_the_gravest_fault_is_named(changes, code, culprit):
    files = FILES | changes
    opened = []

    def open_parameter(name):
        opened.append(name)
        return files[name] and io.BytesIO(files[name])

    outcome = pirlib.convert(PROGRAM, to="3.0.0", files=ModelFiles("__model__.json", None, open_parameter))

    assert opened == sorted(FILES)
    assert [(d.code, f"file {culprit}" in d.message) for d in outcome.diagnostics] == ([(code, True)] if code else [])
