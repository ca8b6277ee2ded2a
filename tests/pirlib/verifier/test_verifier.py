import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, ConfigError, DataType, TensorType, VectorType
from pirlib.ir.types import NULL_TYPE
from tests.support import BOOL, F32, block, codes, op, program_of, saved, source, verdicts

INDEX_0 = Attribute(AttrKind.I32, 0)


def tensor(*shape, dtype=DataType.FLOAT32):
    return TensorType.of(dtype, shape)


def found(*ops, release="3.3.1"):
    """Values 1 and 2 are a float tensor and a condition; 3 is a vec of the first."""
    prelude = source(1), source(2, BOOL), op("builtin.combine", [1], [(3, VectorType((F32,)))])
    return pirlib.verify(program_of(*prelude, *ops), release=release)


def ends(*values):
    return op("cf.yield", values)


def loop(*body, operands=(2, 1), results=(9,), args=(-1,)):
    return op("pd_op.while", operands, results, regions=[[block(*body, args=args)]])


def branch(then, otherwise, operands=(2,), results=(9,)):
    return op("pd_op.if", operands, results, regions=[[block(*then)], [block(*otherwise)]])


def test_no_model_that_runs_in_its_own_release_gets_an_error():
    running = [case for case, row in verdicts().items() if row[case[:5]] == "ok"]
    errors = {case: codes(pirlib.verify(pirlib.loads(saved(case)), release=case[:5]), "error") for case in running}
    assert len(running) > 100
    assert {case: found for case, found in errors.items() if found} == {}


FAULTS = {
    "too few operands": (op("pd_op.add", [1], [9]), Code.OPERAND_COUNT),
    "too many results": (op("pd_op.relu", [1], [8, 9]), Code.RESULT_COUNT),
    "null operand": (op("pd_op.add", [1, 0], [9]), Code.NULL_OPERAND),
    "vec for tensor": (op("pd_op.relu", [3], [9]), Code.WRONG_TYPE),
    "null result": (op("pd_op.relu", [1], [(9, NULL_TYPE)]), Code.WRONG_TYPE),
    "missing attribute": (op("pd_op.leaky_relu", [1], [9]), Code.MISSING_ATTRIBUTE),
    "narrow attribute": (op("pd_op.softmax", [1], [9], axis=Attribute(AttrKind.I64, 0)), Code.WRONG_ATTRIBUTE_TYPE),
    "narrow element": (op("pd_op.flip", [1], [9], axis=Attribute.array(AttrKind.I64, [0])), Code.WRONG_ATTRIBUTE_TYPE),
    "gradient signature": (op("pd_op.leaky_relu_grad", [1, 1], [9]), Code.MISSING_ATTRIBUTE),
    "unknown operator": (op("pd_op.imagined", [1], [9]), Code.UNKNOWN_OPERATOR),
    "dialect without id": (op("onednn_op.relu", [1], [9]), Code.UNREADABLE),
    "rank 10": (op("pd_op.relu", [1], [(9, tensor(*[1] * 10))]), Code.UNREADABLE),
    "undefined value": (op("pd_op.relu", [9], [9]), Code.UNDEFINED_VALUE),
    "defined twice": (op("pd_op.relu", [1], [1]), Code.REDEFINED_VALUE),
    "combine count": (op("builtin.combine", [1, 1], [(9, VectorType((F32,)))]), Code.OPERAND_COUNT),
    "combine dtype": (op("builtin.combine", [2], [(9, VectorType((tensor(1),)))]), Code.TYPE_MISMATCH),
    "combine rank": (op("builtin.combine", [1], [(9, VectorType((tensor(2),)))]), Code.TYPE_MISMATCH),
    "combine all axes": (op("builtin.combine", [1], [(9, VectorType((tensor(4, 5),)))]), Code.TYPE_MISMATCH),
    "split count": (op("builtin.split", [3], [8, 9]), Code.RESULT_COUNT),
    "split of a tensor": (op("builtin.split", [1], [9]), Code.WRONG_TYPE),
    "slice range": (op("builtin.slice", [3], [9], index=Attribute(AttrKind.I32, 1)), Code.TYPE_MISMATCH),
    "slice index kind": (op("builtin.slice", [3], [9], index=Attribute(AttrKind.I64, 0)), Code.WRONG_ATTRIBUTE_TYPE),
    "slice has no wildcard": (op("builtin.slice", [3], [(9, tensor(-1, 3))], index=INDEX_0), Code.TYPE_MISMATCH),
    "if on a float": (branch([ends(1)], [ends(1)], operands=[1]), Code.WRONG_TYPE),
    "if without yield": (branch([ends(1)], []), Code.BAD_REGION),
    "if yields too many": (branch([ends(1, 1)], [ends(1)]), Code.BAD_REGION),
    "if with one region": (op("pd_op.if", [2], regions=[[block()]]), Code.BAD_REGION),
    "use across branches": (branch([source(5), ends(5)], [ends(5)]), Code.OUT_OF_SCOPE),
    "own result in a branch": (branch([ends(9)], [ends(1)]), Code.UNDEFINED_VALUE),
    "while changes shape": (loop(ends(2, -1), results=[(9, tensor(2, 4))]), Code.TYPE_MISMATCH),
    "while arguments": (loop(ends(2, 1), args=()), Code.BAD_REGION),
    "while yields no condition": (loop(ends(-1)), Code.BAD_REGION),
    "while operands": (loop(ends(2, -1), operands=[2]), Code.OPERAND_COUNT),
    "pylayer without id": (op("pd_op.pylayer", [1], [9], regions=[[block(ends(1))]]), Code.MISSING_ATTRIBUTE),
    "yield with a result": (op("cf.yield", [], [9]), Code.RESULT_COUNT),
}


@pytest.mark.parametrize(("faulty", "code"), FAULTS.values(), ids=FAULTS)
def test_each_fault_gives_its_error(faulty, code):
    assert codes(found(faulty)) == [code]


SOUND = {
    "extra attribute": op("pd_op.relu", [1], [9], extra=INDEX_0),
    "any shape and dtype": op("pd_op.relu", [2], [(9, tensor(7))]),
    "null gradient": op("pd_op.add_grad", [1, 1, 1], [8, (9, NULL_TYPE)], axis=INDEX_0),
    "combine with -1": op("builtin.combine", [1], [(9, VectorType((tensor(-1, 3),)))]),
    "while with -1": loop(ends(2, -1), results=[(9, tensor(2, -1))]),
    "if without results": branch([], [], results=()),
}


@pytest.mark.parametrize("sound", SOUND.values(), ids=SOUND)
def test_what_paddle_runs_is_accepted(sound):
    assert found(sound) == []


def test_a_combine_with_one_conflicting_axis_is_a_warning():
    (diagnostic,) = found(op("builtin.combine", [1], [(9, VectorType((tensor(2, 4),)))]))
    assert (diagnostic.code, diagnostic.severity) == (Code.SHAPE_CONFLICT, "warning")


def test_every_problem_is_listed_with_its_place():
    layer = Attribute(AttrKind.STR, "/Net/Act/")
    diagnostics = found(
        op("pd_op.add", [1], [5]), branch([ends(1)], [op("pd_op.relu", [0], [6], struct_name=layer), ends(6)])
    )
    assert [(d.operator, d.pointer, d.layer) for d in diagnostics] == [
        ("pd_op.add", "/program/regions/0/blocks/0/ops/3", None),
        ("pd_op.relu", "/program/regions/0/blocks/0/ops/4/regions/1/blocks/0/ops/0", "/Net/Act/"),
    ]


@pytest.mark.parametrize(
    ("case", "release", "code"),
    [
        ("3.3.1/max_pool2d", "3.0.0", Code.WRONG_ATTRIBUTE_TYPE),
        ("3.3.1/cuda_linear_v2", "3.3.0", Code.MISSING_OPERATOR),
        ("3.3.1/new_interp_antialias", "3.3.0", Code.NO_KERNEL),
        ("3.3.1/const_nan", "3.3.1", Code.NAN_SPELLING),
        ("3.3.1/cast_float8_e5m2", "3.3.1", Code.UNREADABLE),
        ("3.3.1/format_not_trainable", "3.3.1", Code.NOT_TRAINABLE),
    ],
)
def test_what_a_release_cannot_load_or_run(case, release, code):
    assert set(codes(pirlib.verify(pirlib.loads(saved(case)), release=release))) == {code}


def test_only_the_oldest_release_refuses_a_layout_attribute():
    with_layout = op("pd_op.relu", [1], [9], layout=Attribute(AttrKind.LAYOUT, "NHWC"))
    assert [codes(found(with_layout, release=r)) for r in ("3.0.0", "3.1.0")] == [[Code.ATTRIBUTE_TOO_NEW], []]


def test_a_custom_operator_is_listed_as_unchecked():
    assert [(d.code, d.severity) for d in found(op("custom_op.mine", [1], [9]))] == [(Code.CUSTOM_OPERATOR, "info")]


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'"A":[0,1,1,', b'"A":[0,1,'), (b'"OA":[1,0,1]', b'"OA":[1]'), (b"0.t_f32", b"0.t_f33"), (b'"I":[],', b"")],
)
def test_damage_inside_raw_parts_is_found(old, new):
    program = pirlib.loads(saved("3.0.0/model_mlp").replace(old, new, 1))
    assert codes(pirlib.verify(program, release="3.0.0")) == [Code.MALFORMED]


def test_damage_in_a_layer_name_is_not_cut_off_with_it():
    damaged = saved("3.0.0/model_mlp").replace(b'"0.a_str","D":"/Tanh', b'"0.a_x","D":"/Tanh')
    assert codes(pirlib.verify(pirlib.loads(damaged), release="3.0.0")) == [Code.MALFORMED]


def test_an_unknown_release_is_a_config_error():
    with pytest.raises(ConfigError, match=r"unknown release '3\.9'"):
        found(release="3.9")
