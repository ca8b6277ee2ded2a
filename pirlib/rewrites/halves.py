"""Rewrites for changes in how CPU kernels add and round float16 and bfloat16."""

from __future__ import annotations

import struct

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.rewrites.dtypes import computed_in
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.registry import meaning
from pirlib.rewriting.site import Site


@meaning
def float16_rounding(site: Site) -> bool:
    """CPU kernels truncated to float16 before they rounded to nearest. No rewrite is known."""
    if site.dtype(site.op.results[0]) is DataType.FLOAT16 and not _gives_only_exact_halves(site):
        site.warn(
            Code.RESULTS_DIFFER, f"on a CPU, float16 results can differ by one step across {max(site.start, site.end)}"
        )
    return False


@meaning
def float16_scale(site: Site) -> bool:
    """The scale is rounded to float16, and the levels follow it."""
    if site.dtype(site.op.operands[0]) is DataType.FLOAT16:
        site.warn(Code.RESULTS_DIFFER, "on a CPU, the scale and the levels can differ by one step across 3.2.0")
    return False


@meaning
def half_accumulator(site: Site) -> bool:
    """3.0.0 adds in the dtype of the result, so that 4,096 float16 ones make 2,048. Later releases add in float32."""
    given = site.dtype(site.op.operands[0])
    if not (given and given.is_half):
        return False
    result = site.output_type().dtype
    if result is DataType.FLOAT32:
        return False
    if site.upgrading and result.is_half:
        return _warn_of_precision(site)
    if site.op.name == "pd_op.reduce_as":
        site.replace(computed_in(site, given, DataType.FLOAT32))
    else:
        accumulator = result if site.upgrading else DataType.FLOAT32
        total = site.again(site.input(0).cast(accumulator), site.output_type().shape, dtype=accumulator)
        site.replace([total.cast(result)])
    return True


@meaning
def half_terms(site: Site) -> bool:
    """From 3.1.1 the terms are added in float32, and rounded once."""
    dtype = site.dtype(site.op.results[0])
    if not (dtype and dtype.is_half):
        return False
    if site.upgrading:
        return _warn_of_precision(site)
    terms = [term.cast(DataType.FLOAT32) for term in site.members(0)]
    total = site.emit("add_n", [site.combine(terms)], DataType.FLOAT32, site.output_type().shape)
    site.replace([total.cast(dtype)])
    return True


def _warn_of_precision(site: Site) -> bool:
    site.warn(Code.RESULTS_DIFFER, f"{site.start} added in half precision; later releases add in float32")
    return False


def _gives_only_exact_halves(site: Site) -> bool:
    match out_of_place_name(site.op.name).removeprefix("pd_op."):
        case "cast":
            return site.input(0).dtype in (DataType.BOOL, DataType.INT8, DataType.UINT8, DataType.FLOAT16)
        case "full" | "fill_diagonal":
            return _is_exact_half(site["value"])
        case "full_like" | "fill":
            return _is_exact_half(site.number(1))
        case "assign_value" | "set_value":
            return all(map(_is_exact_half, site["values"]))
        case "diag":
            return _is_exact_half(site["padding_value"])
        case "index_put":
            return not site["accumulate"]
        case "dropout":
            return bool(site["is_test"] and site["mode"] == "upscale_in_train")
        case _:
            return False


def _is_exact_half(value: object) -> bool:
    try:
        return bool(struct.unpack("e", struct.pack("e", value))[0] == value)
    except (OverflowError, struct.error):
        return False
