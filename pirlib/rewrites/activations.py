"""Activations."""

from __future__ import annotations

from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    along,
    axes_of,
    clipped,
    filled_like,
    moved,
    reduced,
    reshaped,
    size_of,
    sliced_between,
    total,
    unflattened,
    where,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes, wrapper
from pirlib.rewriting.site import Site

USUAL_THRESHOLD = 20.0


def plain_softplus(x: Tensor) -> Tensor:
    return x.then("softplus", beta=1.0, threshold=USUAL_THRESHOLD)


def softplus_up_to(threshold: float, x: Tensor) -> Tensor:
    """Above the threshold it is `x`. From the usual one on, that makes no difference to a float32."""
    return plain_softplus(x) if threshold >= USUAL_THRESHOLD else where(x > threshold, x, plain_softplus(x))


@decomposes("prelu")
def prelu(site: Site) -> Tensor:
    x, alpha = site.inputs()
    if site["mode"] == "all":
        alpha = reshaped(alpha, (1,) if x.rank else ())
    elif site["mode"] == "channel":
        alpha = along(alpha, 1 if site["data_format"] == "NCHW" else x.rank - 1, x.rank)
    else:
        alpha = reshaped(alpha, (1, *x.shape[1:]))
    return x.then("relu") + x.at_most(0) * alpha


@decomposes("mish")
def mish(site: Site) -> Tensor:
    x = real(site)
    return x * softplus_up_to(site["lambda"], x).then("tanh")


@decomposes("logsigmoid")
def logsigmoid(site: Site) -> Tensor:
    return -plain_softplus(-real(site))


@decomposes("log_softmax")
def log_softmax(site: Site) -> Tensor:
    """Paddle's kernel takes no value to be more than 64 below the largest."""
    x = real(site)
    shifted = (x - reduced("max", x, [site["axis"]], keepdim=True)).at_least(-64)
    return shifted - total(shifted.then("exp"), [site["axis"]], keepdim=True).then("log")


@decomposes("hardtanh")
def hardtanh(site: Site) -> Tensor:
    return clipped(real(site), site["t_min"], site["t_max"])


@decomposes("hardshrink")
def hardshrink(site: Site) -> Tensor:
    """From 3.1.1, Paddle keeps a value that is exactly at the threshold."""
    x = real(site)
    threshold: float = site["threshold"]
    is_kept = abs(x) > threshold if site.end.is_before("3.1.1") else abs(x) >= threshold
    return x * is_kept.cast(x.dtype)  # As in the kernel, a NaN stays one.


@decomposes("thresholded_relu")
def thresholded_relu(site: Site) -> Tensor:
    x = real(site)
    return where(x > site["threshold"], x, filled_like(x, site["value"]))


@decomposes("softsign")
def softsign(site: Site) -> Tensor:
    x = real(site)
    return x / (abs(x) + 1)


@decomposes("stanh")
def stanh(site: Site) -> Tensor:
    return (real(site) * float(site["scale_a"])).then("tanh") * float(site["scale_b"])


@decomposes("selu")
def selu(site: Site) -> Tensor:
    return real(site).then("elu", alpha=float(site["alpha"])) * float(site["scale"])


@decomposes("celu")
def celu(site: Site) -> Tensor:
    x = real(site)
    return x.then("relu") + (x.at_most(0) / float(site["alpha"])).then("expm1") * float(site["alpha"])


@decomposes("rrelu")
def rrelu(site: Site) -> list[Tensor | None]:
    require(site["is_test"], "it draws its slopes, as in training")
    return [real(site).then("leaky_relu", negative_slope=(site["lower"] + site["upper"]) / 2), None]


@decomposes("maxout")
def maxout(site: Site) -> Tensor:
    x = site.input(0)
    (axis,) = axes_of(x, [site["axis"]])
    groups = unflattened(moved(x, axis, x.rank - 1), DYNAMIC, site["groups"])
    return moved(reduced("max", groups, [x.rank], keepdim=False), x.rank - 1, axis)


@decomposes("swiglu")
def swiglu(site: Site) -> Tensor:
    x, y = real(site), site.optional_input(1)
    if y is None:
        half = size_of(x, x.rank - 1) / 2
        x, y = (sliced_between(x, x.rank - 1, half * part, half * (part + 1)) for part in (0, 1))
    return x * x.then("sigmoid") * y


@wrapper
def with_its_logits_cut_off(site: Site) -> list[Tensor]:
    x = real(site)
    shifted = (x - reduced("max", x, [site["axis"]], keepdim=True)).at_least(-64)
    return site.emit_again([shifted, site.input(1)], [result.type for result in site.op.results])
