"""An in-place operator may be replaced only if nothing sees what it writes."""

import pytest

import pirlib
from pirlib import Attribute, AttrKind
from pirlib.ir.use_def import UseDef
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import writes_unseen
from tests.benchmarks.programs import in_place_chain
from tests.support import block, op, program_of, saved

FRESH = op("pd_op.relu", [], [1])
WRITE = op("pd_op.silu_", [2], [9])


def made(name):
    return op(name, [1], [2])


@pytest.mark.parametrize(
    ("ops", "is_unseen"),
    [
        ([made("pd_op.exp"), WRITE, op("pd_op.exp", [1], [3])], True),
        ([made("pd_op.exp"), op("pd_op.exp", [2], [3]), WRITE], True),
        ([made("pd_op.reshape"), WRITE], True),
        ([made("pd_op.exp_"), WRITE], True),
        ([op("pd_op.while", regions=[[block(made("pd_op.exp"), WRITE)]])], True),
        ([made("pd_op.exp"), op("pd_op.if", regions=[[block(WRITE)]])], True),
        ([made("pd_op.exp"), WRITE, op("pd_op.exp", [2], [3])], False),
        ([made("pd_op.exp"), op("pd_op.fetch", [2], [3]), WRITE], False),
        ([made("pd_op.exp"), op("pd_op.reshape", [2], [3]), WRITE], False),
        ([made("pd_op.exp"), WRITE, op("pd_op.if", regions=[[block(op("pd_op.exp", [2], [3]))]])], False),
        ([made("pd_op.reshape"), WRITE, op("pd_op.exp", [1], [3])], False),
        ([made("builtin.split"), WRITE], False),
        ([op("builtin.parameter", [], [2], parameter_name=Attribute(AttrKind.STR, "w")), WRITE], False),
        ([made("pd_op.exp"), op("pd_op.while", regions=[[block(WRITE)]])], False),
        ([op("pd_op.while", regions=[[block(WRITE, args=[2])]])], False),
        ([op("pd_op.exp_", [9], [2]), WRITE], False),
    ],
)
def test_a_write_is_unseen_only_if_no_name_of_the_memory_is_read_later(ops, is_unseen):
    program = program_of(FRESH, *ops)
    write = next(each for each in program.walk() if each.name == "pd_op.silu_")
    assert writes_unseen(write, Editor(program)) == is_unseen


def test_a_chain_is_walked_once_and_not_once_for_each_link(monkeypatch):
    asked = []
    users = UseDef.users
    monkeypatch.setattr(UseDef, "users", lambda graph, value: asked.append(value) or users(graph, value))

    assert pirlib.convert(in_place_chain(200), to="3.0.0").status == "converted"
    assert 200 <= len(asked) <= 1000


def test_positions_count_from_the_start_of_each_block():
    program = pirlib.loads(saved("3.0.0/while_nested"))
    graph = program.use_def()
    for each in program.blocks():
        assert list(map(graph.position, each.ops)) == list(range(len(each.ops)))
