"""Layers whose legacy operators have other parts."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.legacy.from_pir.by_table import Draft, by_table
from pirlib.legacy.from_pir.source import PirCall, translates
from pirlib.rewrites.predictor.onednn import CONVOLUTIONS
from pirlib.rewriting.matching import require


@translates("add")
def add(op: PirCall) -> None:
    """A predictor fuses a bias into its convolution only if the weight is added as it is, along the channels."""
    reshape = op.made_by(1, "pd_op.reshape") if op.made_by(0, *CONVOLUTIONS) else None
    if not (reshape and reshape.made_by(0, "builtin.parameter")) or op.op.name != "pd_op.add":
        return by_table(op)
    channels = op.input_shape(0)[1]
    if (reshape.input_shape(0), op.input_shape(1)) != ((channels,), (1, channels, 1, 1)):
        return by_table(op)
    bias = op.held_in(reshape.op.operands[0])
    return op.emitter.emit("elementwise_add", {"X": op.input("x"), "Y": bias}, {"Out": op.output()}, axis=1)


@translates("batch_norm", "batch_norm_")
def batch_norm(op: PirCall) -> None:
    """The legacy operator writes its statistics back into the weights, and has no other place for them."""
    draft = Draft(op, "batch_norm").without("reserve_space")
    for index, name in ((1, "mean"), (2, "variance")):
        draft.outputs[f"{name.capitalize()}Out"] = op.input(name)
        op.bind(op.op.results[index], op.inputs(name))
    draft.finish()


@translates("dropout")
def dropout(op: PirCall) -> None:
    draft = Draft(op)
    (draft.without("seed", "fix_seed") if op["is_test"] else draft).finish()


@translates("embedding")
def embedding(op: PirCall) -> None:
    """Whether it is sparse bears only on the gradient."""
    Draft(op).without("sparse").finish()


@translates("rnn")
def rnn(op: PirCall) -> None:
    draft = Draft(op).without("dropout_state_in", "dropout_state_out", "reserve")
    draft.outputs |= {name: op.emitter.tensor(DataType.UINT8, (-1,)) for name in ("DropoutState", "Reserve")}
    draft.finish()


@translates("einsum")
def einsum(op: PirCall) -> None:
    """It wants two more variables for each operand, for the gradient."""
    draft = Draft(op).without("inner_cache", "xshape")
    for name in ("InnerCache", "XShape"):
        draft.outputs[name] = [op.emitter.declare(operand.type) for operand in op.inputs("x")]
    draft.finish()


@translates("unpool")
def unpool(op: PirCall) -> None:
    Draft(op).finish(unpooling_type="max")


@translates("pad3d")
def pad3d(op: PirCall) -> None:
    """It wants six numbers even where a tensor holds the real ones."""
    Draft(op).finish(**({} if op.numbers("paddings") else {"paddings": [0] * 6}))


@translates("quantize_linear", "dequantize_linear")
def linear_quantisation(op: PirCall) -> None:
    limit = 2 ** (op["bit_length"] - 1)
    require((op["qmin"], op["qmax"]) == (-limit, limit - 1), "its range does not follow from its number of bits")
    Draft(op).without("qmin", "qmax").finish()


@translates("linear_interp", "bilinear_interp", "bicubic_interp", "trilinear_interp", "nearest_interp")
def interpolate(op: PirCall) -> None:
    """The legacy kernels read sizes only as int32."""
    draft = Draft(op)
    draft.inputs["OutSize"] = [op.emitter.cast(size, DataType.INT32) for size in op.inputs("out_size")]
    draft.inputs["SizeTensor"] = [op.emitter.one_number(size, DataType.INT32) for size in op.inputs("size_tensor")]
    draft.finish()


@translates("deformable_conv")
def deformable_conv(op: PirCall) -> None:
    Draft(op, "deformable_conv" if op.inputs("mask") else "deformable_conv_v1").finish()


@translates("matrix_rank_tol")
def matrix_rank(op: PirCall) -> None:
    draft = Draft(op, "matrix_rank").without("atol_tensor")
    draft.inputs["TolTensor"] = op.input("atol_tensor")
    draft.finish()
