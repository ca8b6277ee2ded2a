"""The sample corpus, and short ways to make and break programs."""

import csv
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pirlib
from pipelines.publishing.ledger import LEDGER
from pirlib import Attribute, AttrKind, DataType, Operand, Operation, TensorType, Value
from pirlib.ir.nodes import Block

TESTS = Path(__file__).parent
ROOT = TESTS.parent
CORPUS = TESTS / "corpus"
DATA = TESTS / "data"
ODD_FILES = DATA / "odd_files"
PIRFLEET = str(Path(sys.executable).with_name("pirfleet"))
RELEASES = ("3.0.0", "3.1.0", "3.1.1", "3.2.0", "3.2.1", "3.2.2", "3.3.0", "3.3.1")
CASES = sorted(path.parent.relative_to(CORPUS).as_posix() for path in CORPUS.glob("*/*/inference.json"))
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 3125\n"
F32 = TensorType.of(DataType.FLOAT32, (2, 3))
BOOL = TensorType.of(DataType.BOOL, (1,))


def saved(case):
    return (CORPUS / case / "inference.json").read_bytes()


def verdicts():
    """What real Paddle does with each model as it was saved: `{case: {release: verdict}}`."""
    with (CORPUS / "verdicts.tsv").open() as table:
        return {row.pop("model"): row for row in csv.DictReader(table, delimiter="\t")}


def find(program, name):
    return next(op for op in program.walk() if op.name == name)


def edited(case, operator, change):
    """Return a corpus program after `change` has been called on its first such operator."""
    program = pirlib.loads(saved(case))
    change(find(program, operator))
    return pirlib.dumps(program)


def with_attribute(case, operator, name, attribute):
    return edited(case, operator, lambda op: op.attributes.update({name: attribute}))


def stamped(data, version):
    program = pirlib.loads(data)
    program.version = version
    return pirlib.dumps(program)


def rewritten(data, **json_options):
    return json.dumps(json.loads(data), **json_options).encode()


def codes(diagnostics, severity=None):
    return [d.code for d in diagnostics if severity in (None, d.severity)]


def operator_names(data):
    return [op.name for op in pirlib.loads(data).walk()]


def op(name, /, operands=(), results=(), regions=(), **attributes):
    """Operands are ids; results are ids, of 2x3 float32 tensors, or (id, type). A region is a list of blocks."""
    values = [Value.of(*(result if isinstance(result, tuple) else (result, F32))) for result in results]
    return Operation.of(name, map(Operand, operands), values, attributes, regions=regions)


def block(*ops, args=()):
    return Block.of(ops, [Value.of(id, F32) for id in args])


def source(id, type=F32):
    return op("builtin.constant", results=[(id, type)], value=Attribute(AttrKind.F32, 0.0))


def program_of(*ops, version=1):
    return pirlib.loads(pirlib.dumps(pirlib.Program.of(ops, version=version)))


def nested(*ops):
    """Return a program that holds `ops` two regions deep."""
    inner = op("pd_op.if", [900], regions=[[block(*ops)], []])
    return program_of(source(900, BOOL), op("pd_op.if", [900], regions=[[], [block(inner)]]))


def place_model(folder, case="3.0.0/model_cnn", stem="inference"):
    """Copy a corpus model, with its weights, and return the program's path."""
    folder.mkdir(parents=True, exist_ok=True)
    for suffix in (".json", ".pdiparams"):
        if (original := CORPUS / case / f"inference{suffix}").exists():
            shutil.copyfile(original, folder / f"{stem}{suffix}")
    return folder / f"{stem}.json"


def tree(folder):
    """Map every file below `folder` to its bytes, and every empty folder to None. The ledger is left out."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != LEDGER]
        found |= {Path(parent, name).relative_to(folder).as_posix(): Path(parent, name).read_bytes() for name in files}
        if not folders and not files:
            found[Path(parent).relative_to(folder).as_posix()] = None
    return without_job_paths(found)


def without_job_paths(files):
    """Drop the line of a report's page that holds its job's paths, so that runs in two places can be compared."""
    pages = (name for name, data in files.items() if data and Path(name).name == "index.html")
    return files | {name: re.sub(rb'<script id="job".*', b"", files[name]) for name in pages}
