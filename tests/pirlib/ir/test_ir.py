import json
import math

import pytest

import pirlib
from pirlib import Attribute, AttrKind, DataType, FormatError, Place, TensorType, VectorType
from pirlib.ir import floats
from pirlib.ir.attributes import attribute_from_tree
from pirlib.ir.types import type_from_tree
from tests.support import F32, block, find, op, program_of, saved, source

TENSOR = {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [-1, 3], "NCHW", [], 0]}


def test_blocks_covers_all_regions_and_skips_empty_ones():
    blocks = [block(), block(), block()]
    holder = op("test.holder", regions=[[], blocks[:2], [], blocks[2:]])
    assert list(holder.blocks()) == blocks
    assert list(op("test.plain").blocks()) == []


def test_walk_visits_an_operation_before_those_inside_it():
    program = program_of(op("test.a", regions=[[block(op("test.b", regions=[[block(op("test.c"))]]))]]), op("test.d"))
    assert [each.name for each in program.walk()] == ["test.a", "test.b", "test.c", "test.d"]


def test_the_view_of_an_if_names_its_branches():
    program = pirlib.loads(saved("3.0.0/cond_pool_in_branch"))
    view = find(program, "pd_op.if").as_if_op()
    kinds = [
        find(branch, "pd_op.pool2d").attributes["pooling_type"].value
        for branch in (view.true_block(), view.false_block())
    ]
    assert kinds == ["max", "avg"]
    assert program.use_def().producer(view.cond()).name == "pd_op.greater_than"


def test_the_view_of_a_while_names_its_variables_and_body():
    view = find(pirlib.loads(saved("3.0.0/while_changed_ops")), "pd_op.while").as_while_op()
    assert (len(view.inputs()), len(view.body().args), view.body().ops[-1].name) == (2, 2, "cf.yield")


def test_a_view_of_another_operator_is_refused():
    with pytest.raises(TypeError, match=r"not a pd_op\.if"):
        op("pd_op.relu").as_if_op()


def test_use_def_crosses_regions_and_knows_block_arguments():
    program = program_of(source(1), op("test.loop", [1], regions=[[block(op("test.add", [1, -1, 0], [2]), args=[-1])]]))
    graph, (constant, loop, add) = program.use_def(), program.walk()
    outer, argument, omitted = add.operands

    assert graph.users(constant.results[0]) == [loop, add]
    assert (graph.producer(outer), graph.producer(argument), graph.value(omitted)) == (constant, None, None)
    assert (graph.value(argument).type, graph.parent(add), graph.parent(loop)) == (F32, loop, None)


def test_a_parameter_is_behind_the_same_accessors_as_any_operation():
    program = pirlib.loads(saved("3.0.0/model_mlp"))
    parameter = program.block.ops[0]
    assert (parameter.name, parameter.operands, len(parameter.results)) == ("builtin.parameter", (), 1)
    assert parameter.output_attributes["persistable"].unwrap() == [True]

    parameter.attributes["extra"] = Attribute(AttrKind.I32, 1)
    assert b'"#":"0.parameter"' in pirlib.dumps(program)
    del parameter.attributes["extra"]
    assert pirlib.dumps(program) == saved("3.0.0/model_mlp")


def test_a_new_attribute_goes_before_the_layer_as_paddle_writes_it():
    pool = find(pirlib.loads(saved("3.0.0/model_cnn")), "pd_op.pool2d")
    pool.attributes["extra"] = Attribute(AttrKind.BOOL, True)
    assert (list(pool.attributes)[-2:], pool.layer) == (["extra", "struct_name"], "/MaxPool2D/")


@pytest.mark.parametrize(
    ("tree", "value", "text"),
    [
        ({"#": "0.a_bool", "D": True}, True, "true"),
        ({"#": "0.a_index", "D": 3}, 3, "3"),
        ({"#": "0.a_f32", "D": 1234567.0}, 1234567.0, "1.23457e+06"),
        ({"#": "0.a_f64", "VD": "-INF"}, -math.inf, "-inf"),
        ({"#": "0.a_tensorname", "D": "x"}, "x", '"x"'),
        ({"#": "0.a_c64", "D": [1.0, 2.0]}, 1 + 2j, "real:1 imag:2"),
        ({"#": "0.a_array", "D": [{"#": "0.a_i64", "D": 1}, {"#": "0.a_i64", "D": 2}]}, [1, 2], "[1,2]"),
        ({"#": "0.a_type", "D": TENSOR}, TensorType.of(DataType.FLOAT32, (-1, 3)), "tensor<-1x3xf32>"),
        ({"#": "1.a_intarray", "D": [1, -2]}, [1, -2], "[1,-2]"),
        ({"#": "1.a_dtype", "D": "Undefined(ALL_DTYPE)"}, DataType.UNDEFINED, "Undefined"),
        ({"#": "1.a_place", "D": [2, 1, ""]}, Place(2, 1), "Place(gpu:1)"),
        ({"#": "1.a_place", "D": [1, 0, ""]}, Place(1), "Place(cpu)"),
        ({"#": "1.a_layout", "D": "NHWC"}, "NHWC", "NHWC"),
        ({"#": "1.a_scalar", "D": ["float32", 1.5]}, (DataType.FLOAT32, 1.5), "1.5"),
        ({"#": "4.a_process_mesh", "D": [[2], [0, 1], ["x"]]}, [[2], [0, 1], ["x"]], "[[2], [0, 1], ['x']]"),
        ({"#": "NULL"}, None, "<#AttrNull>"),
    ],
)
def test_attributes_are_typed_printed_and_written_back(tree, value, text):
    attribute = attribute_from_tree(tree)
    assert (attribute.unwrap(), str(attribute), json.loads(attribute.encode())) == (value, text, tree)


@pytest.mark.parametrize(
    "tree",
    [{"#": "0.a_pointer"}, {"#": "0.a_bool", "D": 1}, {"#": "0.a_f32"}, {"#": "1.a_dtype", "D": "f32"}, {"D": 1}, []],
)
def test_a_damaged_attribute_is_a_format_error(tree):
    with pytest.raises(FormatError):
        attribute_from_tree(tree)


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        ({"#": "0.t_vec", "D": [TENSOR, {"#": "0.t_index"}]}, "vec[tensor<-1x3xf32>,index]"),
        ({**TENSOR, "#": "1.t_selected_rows"}, "pd_op.selectedrows<-1x3xf32>"),
        ({"#": "1.t_dense_tensor_array", "D": TENSOR["D"][:3]}, "pd_op.tensor_array<f32>"),
        (
            {"#": "1.t_sparse_csr_tensor", "D": [*TENSOR["D"][:3], TENSOR, TENSOR, TENSOR]},
            "pd_op.sparsecsrtensor<-1x3xf32>",
        ),
        ({"#": "4.t_dist_dtensor", "D": [TENSOR, {"#": "4.a_tensor_dist", "D": []}, [2]]}, "dist_op.tensor<-1x3xf32>"),
        ({"#": "2.t_inlet"}, "cf.inlet"),
        ({"#": "NULL"}, "<<NULL TYPE>>"),
    ],
)
def test_types_are_printed_and_written_back(tree, text):
    assert (str(type_from_tree(tree)), json.loads(type_from_tree(tree).encode())) == (text, tree)


def test_dtypes_print_as_in_paddle():
    assert [str(d) for d in (DataType.INT64, DataType.BFLOAT16, DataType.UINT16)] == [
        "paddle.int64",
        *["paddle.bfloat16"] * 2,
    ]
    assert [d.numpy_name for d in (DataType.BFLOAT16, DataType.FLOAT8_E5M2, DataType.BOOL)] == [
        "uint16",
        "int8",
        "bool",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "918.7583618164063",
        "312707685.93554163",
        "9.999999999999999e+22",
        "1e+15",
        "1e-05",
        "0.0001",
        "-0.0",
        "5e-324",
        "3.0",
    ],
)
def test_floats_are_spelled_as_paddle_spells_them(text):
    assert floats.spell(float(text)) == text


def test_the_text_form_is_paddles():
    body = block(op("cf.yield", [1, -1]), args=[-1])
    program = program_of(
        source(1),
        op("builtin.combine", [1, 0], [(7, VectorType((F32,)))]),
        op("pd_op.while", [1, 1], [3], regions=[[body]]),
        op("pd_op.if", [1], regions=[[block()], [block()]]),
    )
    assert str(program).split("\n") == [
        "{",
        '    (%0) = "builtin.constant" () {value:0} : () -> tensor<2x3xf32>',
        '    (%1) = "builtin.combine" (%0, <<NULL VALUE>>) {} : (tensor<2x3xf32>, <<NULL TYPE>>) -> vec[tensor<2x3xf32>]',
        '    (%2) = "pd_op.while" (cond=%0, inputs=%0) { ',
        "    ^%arg_0 {}",
        '        () = "cf.yield" (%0, %arg_0) {} : (tensor<2x3xf32>, tensor<2x3xf32>) -> ',
        "    }",
        '    () = "pd_op.if" (%0) {} ->  {',
        "    } else {",
        "    }",
        "}",
        "",
    ]
