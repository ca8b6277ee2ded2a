"""Tensors without elements, which a model can make from ordinary inputs, and which some kernels do not take."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewrites.predictor.emptiness import readers_of_empty_tensors, values_that_may_be_empty
from pirlib.rewrites.predictor.onednn import MAKE_BLOCKS, is_onednn_operator, runs_on_onednn, tiled_once
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.formulas import concatenated, sizes_of
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release


@group
def sized_by_a_selection(editor: Editor, _release: Release) -> list[Operation]:
    return readers_of_empty_tensors(editor)


@condition
def has_no_onednn_kernel_for_it(reader: Match) -> bool:
    """The few operators that take an empty tensor were measured."""
    if not is_onednn_operator(reader.op.name) or reader.kernel_dtype() is not DataType.FLOAT32:
        return False
    match reader.op.name.removeprefix("pd_op."):
        case "cast" | "expand" | "shape":
            return False
        case "matmul":
            return _may_sum_over_nothing(reader)
        case _:
            return reader.op.name not in MAKE_BLOCKS


def _may_sum_over_nothing(matmul: Match) -> bool:
    shape = matmul.input_shape(0)
    return len(shape) < 2 or shape[-2 if matmul["transpose_x"] else -1] in (0, DYNAMIC)


@condition
def is_a_convolution(reader: Match) -> bool:
    return reader.op.name in MAKE_BLOCKS and runs_on_onednn(reader.op, reader)


@cure
def with_a_spare_row(site: CureSite) -> None:
    """A convolution would be slow in float64. oneDNN can add a row to no rows, and `strided_slice` is not oneDNN's."""

    def padded(x: Tensor) -> Tensor:
        # Paddle can misdeclare a size, so they are taken at run time.
        sizes = concatenated([site.integers([1]), sizes_of(x, range(1, x.rank))])
        zero = site.constant(0, x.dtype)
        row = site.emit("full_with_tensor", [zero, sizes], x.dtype, (1, *x.shape[1:]), dtype=x.dtype)
        return concatenated([x, row])

    def trimmed(y: Tensor) -> Tensor:
        return y.then("strided_slice", *(site.integers([bound]) for bound in (0, -1, 1)), axes=[0])

    result = site.output_type()
    site.wrap_operand(0, padded)
    site.wrap_result(0, TensorType.of(result.dtype, (DYNAMIC, *result.shape[1:])), trimmed)


@condition
def minds_an_empty_selection(reader: Match) -> bool:
    """The forms that detectors use for their boxes work in every release."""
    match reader.op.name.removeprefix("pd_op."):
        case "concat":
            return bool(reader.number(1) != 0)
        case "reshape":
            shape = reader.numbers(1)
            return shape is None or DYNAMIC in shape
        case name:
            return name not in ("roi_align", "roi_pool")


@condition
def takes_an_empty_tensor(reader: Match) -> bool:
    slots = reader.release.signatures[reader.op.name].inputs
    tensors = [use for use, slot in zip(reader.op.operands, slots, strict=True) if slot.type == "tensor"]
    listed = reader.made_by(0, "builtin.combine")
    empty = [use for use in (listed.op.operands if listed else tensors) if 0 in reader.shape(use)]
    if reader.op.name == "pd_op.concat" and 0 not in reader.shape(reader.op.results[0]):
        return False  # An empty part beside others is skipped in every release.
    if empty and _misdeclares_a_length(reader):
        return any(use.id in values_that_may_be_empty(reader.editor) for use in empty)
    return bool(empty)


def _misdeclares_a_length(near: Match) -> bool:
    """Paddle computes with the -1 of an open size in a deconvolution, can arrive at 0, and hands that on."""
    deconvolutions = filter(None, map(near.at, near.editor.find("pd_op.conv2d_transpose")))
    return any(DYNAMIC in each.spatial(each.input_shape(0)) for each in deconvolutions)


def _empty_operands(terminator: Match) -> list[int]:
    empty = values_that_may_be_empty(terminator.editor)
    return [index for index, use in enumerate(terminator.op.operands) if use.id in empty and terminator.dtype(use)]


@condition
def yields_an_empty_tensor(terminator: Match) -> bool:
    return any(not terminator.made_by(index, "pd_op.assign_out_") for index in _empty_operands(terminator))


@cure
def with_memory(site: CureSite) -> None:
    """Paddle takes a tensor without memory for one that was never computed. Copied over another, it has some."""

    def copied_over_another(x: Tensor) -> Tensor:
        return x.then("assign_out_", tiled_once(site.constant(0, x.dtype, (1,))))

    for index in _empty_operands(site):
        site.wrap_operand(index, copied_over_another)
