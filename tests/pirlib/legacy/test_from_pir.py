"""Writing the legacy format. What the operators compute in Paddle 2.6.2 is judged in tests/paddle."""

import io

import numpy as np
import pytest
from msgspec import structs

import pirlib
from pirlib import Code, DataType, ModelFiles, TensorType
from pirlib.legacy import faults_of, read_export, table_of
from pirlib.legacy.from_pir.emitter import Emitter
from pirlib.rewriting.formulas import reduced, reshaped
from pirlib.serde.legacy_program import AttributeType, LegacyAttributes, Reference, VariableKind, VariableType
from pirlib.serde.legacy_writer import write_legacy
from pirlib.serde.weights import stored_parameters
from pirlib.targets.releases import SHIPPED
from tests.pirlib.legacy.samples import REFUSED, case_file, cases
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rules.cases_of_architectures import asserting, convolved, weight
from tests.pirlib.rules.programs import drawn, program_for
from tests.support import CASES, CORPUS, codes, saved


def written(data):
    return read_export(pirlib.convert(data, to="2.6.2", runtime="executor").data)


def only(program, type):
    (op,) = [op for block in program.blocks for op in block.ops if op.type == type]
    return op


def interface(data):
    ops = list(pirlib.loads(data).walk())
    names = [[op.attributes["name"].value for op in ops if op.name == name] for name in ("pd_op.data", "pd_op.fetch")]
    return names, [parameter.name for parameter in stored_parameters(ops)]


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in CASES
        if case.startswith("3.0.0/") and "/grad_" not in case and "nan" not in case and "format" not in case
    ],
)
def test_inputs_outputs_and_weights_keep_their_names_and_order(case):
    outcome = pirlib.convert(saved(case), to="2.6.2")
    if outcome.data is None:
        assert set(codes(outcome.diagnostics, "error")) <= {Code.UNSUPPORTED_OPERATOR, Code.UNSUPPORTED_FORM}
    else:
        assert interface(pirlib.convert(outcome.data, to="3.0.0").data) == interface(saved(case))


@pytest.mark.parametrize("case", ["conv2d", "flow_while_swap", "set_value_forms", "pool_size_tensor"])
def test_the_writer_and_the_reader_agree_on_what_paddle_saved(case):
    def plain(program):
        variables = [
            (v.name, structs.astuple(v.type), v.persistable)
            for b in program.blocks
            for v in b.variables.values()
            if v.type.is_tensor
        ]
        return variables, [
            (op.type, op.inputs, op.outputs, dict(op.attributes), op.attributes.types)
            for b in program.blocks
            for op in b.ops
        ]

    program = read_export(case_file(case))
    assert plain(read_export(write_legacy(program))) == plain(program)


def test_a_file_starts_as_paddle_requires_with_the_fields_that_are_zero():
    data = pirlib.convert(saved("3.0.0/model_mlp"), to="2.6.2").data
    assert b"\x08\x00\x10" + b"\xff" * 9 + b"\x01" in data[:20]
    assert read_export(data).version == 2006002


def test_constants_become_attributes_and_computed_sizes_a_list_of_int32():
    def formula(x, size):
        builder = x.builder
        sizes = builder.combine([builder.constant(2, DataType.INT64), size])
        computed = builder.emit("stack", [sizes], DataType.INT64, (2,), axis=0)
        whole = builder.emit(
            "slice",
            [x, builder.integers([0]), builder.integers([2**63 - 1])],
            x.dtype,
            (6,),
            axes=[0],
            infer_flags=[1],
            decrease_axis=[],
        )
        return builder.emit("expand", [whole, computed], x.dtype, (2, -1))

    program = written(program_for(formula, drawn(6), np.array(6)))
    variables = program.blocks[0].variables
    expand = only(program, "expand_v2")
    assert only(program, "slice").attributes["ends"] == (2**31 - 1,)
    assert expand.attributes["shape"] == (2, -1)
    assert [
        (variables[name].type.dtype, variables[name].type.shape) for name in expand.inputs["expand_shapes_tensor"]
    ] == [(DataType.INT32, (1,))] * 2
    assert "stack" not in [op.type for op in program.blocks[0].ops]


def test_a_computed_axis_becomes_a_reference():
    program = written(
        program_for(
            lambda x, axis: x.then("cumsum", axis, flatten=False, exclusive=False, reverse=False),
            drawn(2, 3),
            np.array([1]),
        )
    )
    assert only(program, "cumsum").attributes["axis"] == Reference(("x1",), is_list=False)


def test_a_constant_keeps_its_digits_in_the_text():
    program = written(program_for(lambda x: x + x.builder.constant(2**24 + 1, x.dtype), np.array([1])))
    assert only(program, "fill_constant").attributes["str_value"] == "16777217"


def test_an_attribute_that_loses_digits_on_a_float64_tensor_is_declared():
    def formula(x):
        return x.then("clip", *(x.builder.constant(bound, x.dtype, (1,)) for bound in (0.1, 1)))

    outcome = pirlib.convert(program_for(formula, drawn(2, dtype="float64")), to="2.6.2", exact=False)
    assert (outcome.exact, codes(outcome.diagnostics)) == (False, [Code.PRECISION_LOST])


def test_bounds_of_an_open_length_are_one_for_each_axis():
    def formula(x, bounds):
        steps = x.builder.constant(1, DataType.INT64, (2,))
        return x.then("set_value_with_tensor", x, bounds, bounds, steps, axes=[0, 1], decrease_axes=[], none_axes=[])

    program = written(program_for(formula, drawn(2, 3), np.array([0, 1]), dynamic=(0,)))
    assert len(only(program, "set_value").inputs["StartsTensorList"]) == 2


def test_a_value_that_is_fetched_twice_and_a_fetched_input_get_their_names():
    program = written(program_for(lambda x: [y := x.then("relu"), y, x], drawn(2)))
    assert [op.inputs["X"] for op in program.blocks[0].ops if op.type == "fetch"] == [["y0"], ["y1"], ["y2"]]


def test_a_loop_that_swaps_its_variables_and_counts_in_place_survives_the_trip():
    def formula(a, b):
        builder = a.builder
        count = builder.constant(0, DataType.FLOAT32, (1,))

        def body(first, second):
            builder.emit_many("assign_out_", [count + 1, count], [count.type])
            return [count < 3, second, first + second]

        return builder.add(
            "pd_op.while", [count < 3, a, b], [a.type, b.type], regions=[[builder.block(body, [a.type, b.type])]]
        )

    feed = {"x0": np.array([1], "float32"), "x1": np.array([2], "float32")}
    legacy = pirlib.convert(program_for(formula, *feed.values()), to="2.6.2", runtime="executor").data
    back = pirlib.loads(pirlib.convert(legacy, to="3.0.0", runtime="executor").data)
    assert [result.item() for result in evaluate(back, feed, "3.0.0")] == [5, 8]


def test_the_weights_are_held_against_the_written_program():
    weights = (CORPUS / "3.0.0/model_mlp/inference.pdiparams").read_bytes()
    found = [
        codes(
            pirlib.convert(
                saved("3.0.0/model_mlp"), to="2.6.2", files=ModelFiles("m.json", lambda data=data: io.BytesIO(data))
            ).diagnostics
        )
        for data in (weights, weights[:-4])
    ]
    assert found == [[], [Code.WEIGHTS_CUT_SHORT]]


def without(name):
    return lambda op: op.attributes.types.pop(name)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (without("strides"), "attribute strides is missing"),
        (lambda op: op.attributes.types.update(strides=AttributeType.LONGS), "attribute strides is longs, not ints"),
        (lambda op: op.attributes.types.update(stride=AttributeType.INT), "there is no attribute stride"),
        (lambda op: op.inputs.pop("Filter"), "slot Filter is empty"),
        (lambda op: op.inputs.update(X=op.inputs["Input"]), "there is no slot X"),
        (lambda op: op.inputs.update(Input=op.inputs["Input"] * 2), "slot Input holds 2 variables, not one"),
        (lambda op: op.inputs.update(Input=op.outputs["Output"]), "nothing has written"),
        (lambda op: op.outputs.update(Output=["nowhere"]), "no block declares nowhere"),
    ],
)
def test_the_check_of_a_written_program_finds(damage, fault):
    program = written(saved("3.0.0/model_cnn"))
    assert list(faults_of(program, table_of(SHIPPED))) == []
    ops = program.blocks[0].ops
    index = next(index for index, op in enumerate(ops) if op.type == "conv2d")
    own = LegacyAttributes(ops[index].attributes)  # The reader shares them among programs.
    own.types = dict(ops[index].attributes.types)
    ops[index] = structs.replace(ops[index], attributes=own)
    damage(ops[index])
    assert fault in next(faults_of(program, table_of(SHIPPED)))


def test_no_variable_is_named_as_the_element_of_an_array():
    """`tensor_array_to_tensor` overwrites the variables that have an array's name with an index after it."""
    emitter = Emitter(table_of(SHIPPED), (), for_openvino=False)
    arrays = [emitter.declare(VariableType(VariableKind.ARRAY, DataType.FLOAT32, ())).name for _ in range(12)]
    names = arrays + [emitter.tensor(DataType.FLOAT32, ()).name for _ in range(200)]
    assert {f"{array}{index}" for array in arrays for index in range(100)}.isdisjoint(names)


def test_the_status_of_one_factorised_matrix_stays_a_scalar():
    def factorised(x):
        types = [x.type, TensorType.of(DataType.INT32, (3,)), TensorType.of(DataType.INT32, ())]
        return x.builder.emit_many("lu", [x], types, pivot=True)

    program = written(program_for(factorised, drawn(3, 3)))
    assert only(program, "reshape2").inputs["X"] == only(program, "lu").outputs["Infos"]


NO_WAY_BACK = {"einsum_forms", "set_value_backwards", "set_value_tensor_backwards", "strided_slice_tensor_list", "strided_tensor_backwards"}  # fmt: skip


@pytest.mark.parametrize("case", sorted({*cases()} - REFUSED))
def test_a_trip_through_pir_gives_a_sound_program_with_the_same_interface(case):
    translation = pirlib.convert(case_file(case), to="3.0.0", runtime="executor", exact=False).data
    back = pirlib.convert(translation, to="2.6.2", runtime="executor", exact=False).data
    if back is None:
        assert case in NO_WAY_BACK
    else:
        assert list(faults_of(read_export(back), table_of(SHIPPED))) == []
        assert interface(pirlib.convert(back, to="3.0.0", exact=False).data) == interface(translation)


def test_a_member_of_a_list_is_the_variable_at_its_index():
    def formula(a, b):
        index = {"index": pirlib.Attribute(pirlib.AttrKind.I32, 1)}
        return abs(*a.builder.add("builtin.slice", [a.builder.combine([a, b])], [b.type], index))

    assert only(written(program_for(formula, drawn(2), drawn(3))), "abs").inputs["X"] == ["x1"]


def test_an_assertion_without_data_prints_its_condition():
    op = only(written(program_for(asserting, drawn(2))), "assert")
    assert op.inputs["Data"] == op.inputs["Cond"] != []


def test_swish_has_the_attribute_without_which_older_readers_go_wrong():
    assert only(written(program_for(lambda x: x.then("swish"), drawn(2))), "swish").attributes["beta"] == 1


def test_max_gets_no_operator_that_paddle_lite_lacks():
    program = written(program_for(lambda x: reduced("max", x, [0], keepdim=True), drawn(2)))
    assert not {op.type for op in program.blocks[0].ops} & {"isnan_v2", "trunc"}


def test_counts_are_cast_to_int32_and_no_variable_is_written_twice():
    def formula(count):
        ends = [count.builder.constant(end, DataType.FLOAT32, (1,)).then("relu_") for end in (0, 1)]
        return count.builder.emit("linspace", [*ends, count], DataType.FLOAT32, (-1,), dtype=DataType.FLOAT32)

    (block,) = (program := written(program_for(formula, np.array([3])))).blocks
    names = [name for op in block.ops for name in op.names_written]
    (count,) = only(program, "linspace").inputs["Num"]
    assert (block.variables[count].type.dtype, len(set(names))) == (DataType.INT32, len(names))


@pytest.mark.parametrize(("target", "order"), [("2.6.2", [1, 0]), ("openvino", [0, 1])])
def test_feeds_stand_in_the_order_that_gives_the_reader_its_inputs_by_column(target, order):
    program = read_export(pirlib.convert(program_for(lambda x, y: x - y, drawn(2), drawn(2)), to=target).data)
    feeds = [(op.attributes["col"], op.outputs["Out"]) for op in program.blocks[0].ops if op.type == "feed"]
    assert feeds == [(column, [f"x{column}"]) for column in order]


@pytest.mark.parametrize(("shape", "axis"), [((1, 4, 1, 1), 1), ((1, 1, 1, 4), -1)])
def test_a_bias_is_added_along_the_channels_so_that_the_predictor_fuses_it(shape, axis):
    def formula(x):
        return convolved(x, "w") + reshaped(weight(x, "b", drawn(4)), shape)

    program = written(program_for(formula, drawn(2, 4, 4, 4)))
    add = only(program, "elementwise_add")
    assert (add.attributes["axis"], add.inputs["Y"] == ["b"]) == (axis, axis == 1)


def rectified(x):
    return x.then("prelu", weight(x, "slope", drawn(1)), data_format="NCHW", mode="all")


def dropped_out(x):
    options = {"is_test": True, "mode": "downgrade_in_infer", "seed": 0, "fix_seed": False}
    types = [x.type, TensorType.of(DataType.UINT8, x.shape)]
    return x.builder.emit_many("dropout", [x, None, x.builder.constant(0.2, x.dtype, (1,))], types, **options)[0]


@pytest.mark.parametrize("formula", [rectified, dropped_out])
def test_a_cure_brings_in_no_0_d_tensor_for_older_readers_to_fail_on(formula):
    (block,) = read_export(pirlib.convert(program_for(formula, drawn(2, 3)), to="2.6").data).blocks
    assert {"prelu", "dropout"}.isdisjoint(op.type for op in block.ops)
    assert all(variable.type.shape for variable in block.variables.values() if variable.type.is_tensor)
