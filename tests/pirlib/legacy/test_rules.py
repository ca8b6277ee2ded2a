"""What the rules emit, as formulas. Real Paddle judges their results in tests/paddle/test_legacy.py."""

import pytest

from tests.pirlib.legacy.samples import case_file
from tests.pirlib.legacy.writing import INT32, INT64, op, program, translated, variable

CONSTANTS = {"pd_op.full": "value", "pd_op.full_int_array": "value", "pd_op.data": "name", "builtin.parameter": "parameter_name"}  # fmt: skip
IMAGE = variable("x", -1, 4, 6, 6)
Y = variable("y", -1, 4, 6, 6)
ROW = [variable("x", 7), variable("y", -1)]


def formula(data, *shown):
    """Write the first output in terms of the inputs, with the attributes `shown`."""
    ops = list(translated(data).program.walk())
    producers = {result.id: op for op in ops for result in op.results}

    def text(operand):
        if not (op := producers.get(operand.id)):
            return "_"
        if op.name in CONSTANTS:
            return str(op.attributes[CONSTANTS[op.name]].unwrap())
        attributes = [f"{name}={op.attributes[name].unwrap()}" for name in shown if name in op.attributes]
        return f"{op.name.partition('.')[2]}({', '.join([*map(text, op.operands), *attributes])})"

    return text(next(op for op in ops if op.name == "pd_op.fetch").operands[0])


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (variable("b", 4, persistable=True), "add(x, reshape(b, [1, 4, 1, 1]))"),
        (variable("b", 4, 6), "add(x, unsqueeze(b, [2]))"),
        (variable("b", 4, 6, 6), "add(x, b)"),
        (variable("b", 4, 6, 6, 1), "add(x, squeeze(b, [3]))"),
    ],
)
def test_an_operand_lines_up_at_the_axis(other, expected):
    feeds = "x" if "reshape" in expected else "x b"
    data = program([IMAGE, Y, other], [op("elementwise_add", "X=x Y=b", "Out=y", axis=1)], feeds=feeds)
    assert formula(data) == expected


@pytest.mark.parametrize(
    ("variables", "legacy", "shown", "expected"),
    [
        ([IMAGE, Y], op("reduce_sum", "X=x", "Out=y", dim=[1], reduce_all=True), [], "sum(x, [])"),
        ([IMAGE, Y], op("flatten2", "X=x", "Out=y", axis=2), ["start_axis"], "flatten(flatten(x, start_axis=2), start_axis=0)"),
        ([IMAGE, Y], op("tril_triu", "X=x", "Out=y", lower=True, diagonal=1), ["diagonal"], "tril(x, diagonal=1)"),
        ([IMAGE, Y], op("matmul", "X=x Y=x", "Out=y", alpha=0.5), [], "scale(matmul(x, x), 0.5)"),
        ([IMAGE, Y], op("nearest_interp", "X=x", "Out=y", scale=2.0), ["scale"], "nearest_interp(x, _, _, _, scale=[2.0, 2.0])"),
        ([IMAGE, Y], op("nearest_interp", "X=x", "Out=y", scale=1.5), ["scale"], "nearest_interp(x, cast(multiply(cast(gather(shape64(x), [2, 3], 0.0)), 1.5)), _, _, scale=[])"),
        ([IMAGE, Y], op("pad2d", "X=x", "Out=y", paddings=[1, 2, 3, 4], mode="edge"), ["mode"], "squeeze(pad3d(unsqueeze(x, [2]), [3, 4, 1, 2, 0, 0], mode=replicate), [2])"),
        ([IMAGE, Y], op("dequantize_linear", "X=x Scale=x", "Y=y", quant_axis=1), [], "divide(multiply(x, reshape(x, [-1, 1, 1])), 127.0)"),
        ([IMAGE, Y], op("conv2d", "Input=x Filter=x", "Output=y", data_format="AnyLayout"), ["data_format"], "conv2d(x, x, data_format=NCHW)"),
        (ROW, op("increment", "X=x", "Out=y", step=3.0), ["value"], "increment(x, value=3.0)"),
        (ROW, op("round", "X=x", "Out=y"), ["decimals"], "round(x, decimals=0)"),
        (ROW, op("round", "X=x", "Out=y", decimals=2), ["decimals"], "round(x, decimals=2)"),
        (ROW, op("fill_constant", "", "Out=y", shape=[1], dtype=INT64, value=16777216.0, str_value="16777217"), [], "16777217.0"),
        (ROW, op("reshape2", "X=x ShapeTensor=x,x", "Out=y", shape=[-1, -1]), [], "reshape(x, combine(x, x))"),
        (ROW, op("strided_slice", "Input=x", "Out=y", axes=[0], starts=[5], ends=[-1], strides=[-1]), [], "strided_slice(x, [5], [-2147483648], [-1])"),
        (ROW, op("strided_slice", "Input=x", "Out=y", axes=[0], starts=[0], ends=[-1], strides=[2]), [], "strided_slice(x, [0], [-1], [2])"),
        (ROW, op("set_value", "Input=x ValueTensor=x", "Out=y", axes=[0], starts=[6], ends=[-1], steps=[-1]), [], "set_value_with_tensor(x, x, [6], [-2147483648], [-1])"),
        (ROW, op("set_value", "Input=x ValueTensor=x", "Out=y", axes=[], starts=[], ends=[], steps=[]), [], "set_value_with_tensor(x, x, [], [], [])"),
        ([IMAGE, Y], op("einsum", "Operands=x", "Out=y", equation="i...j->...i"), ["equation"], "einsum(combine(x), equation=iabj->abi)"),
    ],
)  # fmt: skip
def test_rule(variables, legacy, shown, expected):
    assert formula(program(variables, [legacy]), *shown) == expected


def test_each_write_makes_a_new_value():
    ops = [op("relu", "X=x", "Out=y"), op("tanh", "X=y", "Out=t"), op("elementwise_add", "X=y Y=t", "Out=y")]
    assert formula(program([IMAGE, Y, variable("t", -1, 4, 6, 6)], ops)) == "add(relu(x), tanh(relu(x)))"


def test_one_row_keeps_its_axis():
    variables = [variable("x", 1, 7), variable("y", 1, dtype=INT64)]
    assert translated(program(variables, [op("arg_max", "X=x", "Out=y", axis=1)], version=1008005)).findings == []


def test_a_scalar_of_an_old_file_is_widened_where_its_rank_matters():
    variables = [variable("x", 7), variable("m", 1), variable("y", 2)]
    data = program(variables, [op("mean", "X=x", "Out=m"), op("concat", "X=m,m", "Out=y")])
    assert formula(data) == "concat(combine(reshape(mean(x, []), [1]), reshape(mean(x, []), [1])), 0.0)"


@pytest.mark.parametrize(
    ("variables", "legacy"),
    [
        ([variable("x", 7), variable("y", 1)], op("mean", "X=x", "Out=y")),
        ([variable("x", 2, 7, dtype=INT32), variable("y", 7, dtype=INT32)], op("reduce_sum", "X=x", "Out=y")),
        ([variable("x", 7), variable("y", 1)], op("matmul_v2", "X=x Y=x", "Out=y")),
        ([variable("x", 1, 7), variable("y", 1, dtype=INT64)], op("arg_max", "X=x", "Out=y", axis=0, flatten=True)),
        (ROW, op("hard_swish", "X=x", "Out=y", offset=2.0)),
        (ROW, op("relu6", "X=x", "Out=y", threshold=4.0)),
        (ROW, op("leaky_relu", "X=x", "Out=y", alpha=2.0)),
    ],
)
def test_what_changed_since_paddle_1_is_not_exact(variables, legacy):
    findings = translated(program(variables, [legacy], version=1008005)).findings
    assert [finding.code for finding in findings] == ["results-differ"]


def test_a_loop_carries_what_it_writes_and_captures_what_it_reads():
    (loop,) = [op for op in translated(case_file("flow_while_old")).program.walk() if op.name == "pd_op.while"]
    assert [str(result.type) for result in loop.results] == ["tensor<-1x-1xf32>", "tensor<-1xi64>", "tensor<-1xb>"]


def test_a_block_that_does_not_run_leaves_the_old_value():
    ops = list(translated(case_file("flow_cond_assigns")).program.walk())
    first, second = [op for op in ops if op.name == "pd_op.if" and op.results]
    copy, _ = second.as_if_op().false_block().ops
    assert (copy.name, copy.operands[0].id) == ("pd_op.assign", first.results[0].id)


def test_a_file_of_paddle_3_already_slices_as_python_does():
    legacy = op("strided_slice", "Input=x", "Out=y", axes=[0], starts=[5], ends=[-(2**31)], strides=[-1])
    assert formula(program(ROW, [legacy], version=3000000)) == "strided_slice(x, [5], [-2147483648], [-1])"


def test_a_quantiser_by_channel_is_translated_only_if_it_computes_its_scales():
    def quantising(is_test):
        quantiser = op("fake_channel_wise_quantize_abs_max", "X=x", "Out=y OutScale=s", is_test=is_test, quant_axis=1)
        return program([IMAGE, Y, variable("s", 4)], [quantiser])

    assert formula(quantising(False), "quant_axis") == "fake_channel_wise_quantize_abs_max(x, quant_axis=1)"
    assert [blocker.code for blocker in translated(quantising(True)).blockers] == ["legacy-form"]
