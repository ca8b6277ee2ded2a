"""Value numbering, which the search for overwritten operands relies on."""

from pirlib import Attribute, AttrKind, DataType, Operand, Program, TensorType
from pirlib.ir.repeats import Repeats
from pirlib.rewriting.builder import Builder
from pirlib.targets.releases import shipped_releases
from tests.support import op, program_of, source


def test_results_are_the_same_if_operator_attributes_and_operands_are():
    builder = Builder(shipped_releases().newest)
    x, x_again, y = (builder.parameter(name, TensorType.of(DataType.FLOAT32, (2, 2))) for name in "xxy")
    other_axis = x.then("softmax", axis=0)
    first, second, third = (source.then("softmax", axis=1) for source in (x, x_again, x))
    other_operand = y.then("softmax", axis=1)
    after_first, after_third = abs(first), abs(third)

    repeats = Repeats(Program.of(builder.ops))

    def same_as(tensor):
        return [operand.id for operand in repeats.of(tensor.operand)]

    assert same_as(second) == [third.id, second.id, first.id]
    assert same_as(after_first) == [after_third.id, after_first.id]
    assert same_as(other_axis) == [other_axis.id]
    assert same_as(other_operand) == [other_operand.id]


def test_an_operator_without_a_layer_repeats_one_with_a_layer():
    axis, layer = Attribute(AttrKind.I32, 0), Attribute(AttrKind.STR, "/Block/")
    ops = [op("pd_op.softmax", [1], [2], axis=axis), op("pd_op.softmax", [1], [3], axis=axis, struct_name=layer)]
    assert [same.id for same in Repeats(program_of(source(1), *ops)).of(Operand(2))] == [3, 2]
