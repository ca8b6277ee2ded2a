"""The named rewrites that patches refer to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pirlib.ir.attributes import Attribute
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.patch.rewrites import dtypes, elementwise, gradients, interpolation, layers, reductions
from pirlib.rewriting.builder import Site, Tensor
from pirlib.rewriting.editor import Editor


class MeaningRewrite(NamedTuple):
    """`function` keeps the start release's results, or warns, and says whether it changed anything.

    No signature shows a change of meaning, so `pirfleet patch check` holds the patches against `operators`.
    """

    function: Callable[[Site], bool]
    operators: tuple[str, ...]
    only_for: DataType | None = None
    """Spares common operators a closer look, unless their result has this dtype."""


def _meaning(function: Callable[[Site], bool], *operators: str, only_for: DataType | None = None) -> MeaningRewrite:
    return MeaningRewrite(function, tuple(f"pd_op.{operator}" for operator in operators), only_for)


_MODES = ("nearest", "linear", "bilinear", "bicubic", "trilinear")

MEANINGS = {
    "round_ties": _meaning(elementwise.round_ties, "round", "round_"),
    "rank_dtype": _meaning(dtypes.rank_dtype, "matrix_rank", "matrix_rank_tol", "matrix_rank_atol_rtol"),
    "float16_sum": _meaning(dtypes.float16_rounding, "sum", only_for=DataType.FLOAT16),
    "float16_rounding": _meaning(
        dtypes.float16_rounding,
        *("cast", "cast_", "full", "full_", "full_like", "scale", "scale_", "exp", "exp_", "log", "log_"),
        *("sum", "bilinear_interp"),
        only_for=DataType.FLOAT16,
    ),
    "gather_gradient": _meaning(gradients.gather_gradient, "gather_grad"),
    "grid_ties": _meaning(interpolation.grid_ties, "grid_sample", "grid_sample_grad"),
    "interpolation": _meaning(interpolation.keep_sampling, *(f"{m}_interp{g}" for m in _MODES for g in ("", "_grad"))),
}

# Each gives the results of an operator in terms of the operators of the end release.
REPLACEMENTS: dict[str, Callable[[Site], Sequence[Tensor | None]]] = {
    "out_of_place": elementwise.out_of_place,
    "masked_fill": elementwise.masked_fill,
    "rint": elementwise.rint,
    "trunc_divide": elementwise.trunc_divide,
    "closed_range": elementwise.closed_range,
    "masked_fill_gradient": gradients.masked_fill_gradient,
    "linear": layers.linear,
    "convolution_with_bias": layers.convolution_with_bias,
    "rms_norm": layers.rms_norm,
    "median": reductions.median,
    "variance": reductions.variance,
    "standard_deviation": reductions.standard_deviation,
    "nansum": reductions.nansum,
    "extreme_with_index": reductions.extreme_with_index,
    "slogdet": reductions.slogdet,
}

DERIVED_OPERANDS: dict[str, Callable[[Operation, Editor], Operand]] = {
    "instance_norm_bias": gradients.instance_norm_bias,
    "nanmedian_result": gradients.nanmedian_result,
}

DERIVED_ATTRIBUTES: dict[str, Callable[[Operation, Editor], Attribute]] = {
    "dtype_of_scale": dtypes.dtype_of_scale,
}
