"""Interpolations across 3.3.0, where `scale` became a float64 and the linear kernels were reworked."""

import math

import numpy as np
import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rewrites.models import Constant, Dynamic, call, findings_of

UP, DOWN = ("3.2.2", "3.3.0"), ("3.3.0", "3.2.2")
SIZE, RESULTS = Code.SIZE_MAY_DIFFER, Code.RESULTS_DIFFER
SEVEN_BY_TWO = np.array([7, 2], "int32")
DEFAULTS = {"data_format": "NCHW", "out_d": -1, "out_h": -1, "out_w": -1, "align_corners": False, "align_mode": 0}


def f32(value):
    return float(np.float32(value))


def resize(way, operator, sizes, scales, *, to=None, dynamic=(), dtype="float32", **options):
    """Build a model that resizes a tensor of these spatial sizes, of which those numbered in `dynamic` are left open.

    `to` declares the sizes of the result. `options` are attributes, and the operands that override the scales.
    """
    overrides = [options.pop(name, None) for name in ("out_size", "size_tensor", "scale_tensor")]
    attributes = DEFAULTS | options | {"interp_method": operator.partition("_")[0]}
    attributes["scale"] = Attribute.array(AttrKind.F32 if way is UP else AttrKind.F64, scales)
    first = 2 if attributes["data_format"] == "NCHW" else 1

    def tensor(spatial, open_sizes):
        shape = (1, 1, *spatial) if first == 2 else (1, *spatial, 1)
        return Dynamic(np.arange(math.prod(shape)).reshape(shape).astype(dtype), [first + n for n in open_sizes])

    x = tensor(sizes, dynamic)
    y = tensor(to, ()) if to else tensor(sizes, range(len(sizes)))
    operands = [x, *overrides]
    if operator.endswith("_grad"):
        return call(operator, [*operands, y], [x], **attributes).between(*way)
    return call(operator, operands, [y], **attributes).between(*way)


def nearest(way, size, scale, **options):
    """Only the height changes."""
    return resize(way, "nearest_interp", (size, 2), (scale, 1.0), **options)


def bicubic(way, size, scale, **options):
    """Unlike `nearest`, it shows every change of the step."""
    return resize(way, "bicubic_interp", (size, 2), (scale, 1.0), **options)


def below(value, steps=1):
    """The float32 that lies so many steps below the one nearest to `value`."""
    return float((np.float32(value).view("int32") - steps).view("float32"))


def interpolation_in(data):
    return next(op for op in pirlib.loads(data).walk() if "_interp" in op.name)


@pytest.mark.parametrize("way", [UP, DOWN], ids=["up", "down"])
@pytest.mark.parametrize(
    ("size", "scale", "options"),
    [
        *((size, scale, {}) for size, scale in ((3, 0.7), (10, 0.7), (90, 0.7), (50, 0.58), (50, 1.1), (90, 1.3))),
        *((size, 1.7, {}) for size in (0, 1, 20)),
        (90, 1.3, {"data_format": "NHWC"}),
        (90, 1.3, {"align_corners": True}),
        (90, 0.7, {"dynamic": [1]}),
        (10, 1.5, {"dynamic": [0, 1]}),
        (20, 1.7, {"out_size": SEVEN_BY_TWO}),
    ],
)
def test_a_nearest_interpolation_picks_the_same_pixels(way, size, scale, options):
    model = nearest(way, size, scale, **options)
    outcome = model.convert()

    assert findings_of(outcome) == ()
    np.testing.assert_array_equal(
        evaluate(pirlib.loads(outcome.data), model.feed, model.target),
        evaluate(pirlib.loads(model.data), model.feed, model.source),
    )


SCALES = {
    "widening is enough": (bicubic(UP, 3, 0.7), f32(0.7), ()),
    "the decimal keeps the size": (bicubic(UP, 10, 0.7), 0.7, ()),
    "just above the ratio of the sizes": (bicubic(UP, 90, 0.7), math.nextafter(63 / 90, 1), ()),
    "rounding is enough": (bicubic(DOWN, 10, 0.7), f32(0.7), ()),
    "a neighbour keeps the step": (bicubic(DOWN, 10, 1.7), below(1.7), ()),
    "a neighbour keeps the size": (bicubic(DOWN, 90, 1.3, align_corners=True), below(1.3, -1), ()),
    "another step picks the same pixels": (nearest(DOWN, 25, 0.55), f32(0.55), ()),
    "a single pixel": (nearest(DOWN, 1, 1.7), f32(1.7), ()),
    "no pixel is left": (nearest(DOWN, 1, 0.58), f32(0.58), ()),
    "no pixel at all": (nearest(DOWN, 0, 0.58), f32(0.58), ()),
    "no pixel, upwards": (bicubic(UP, 0, 0.7), f32(0.7), ()),
    "an empty axis keeps the step": (bicubic(DOWN, 0, 1.7), below(1.7), ()),
    "no float32 keeps the step": (bicubic(DOWN, 10, 0.58), f32(0.58), (RESULTS,)),
    "no float32 picks the same pixels": (nearest(DOWN, 90, 1.15), f32(1.15), (RESULTS,)),
    "too many pixels to try": (nearest(DOWN, 200_001, 0.58), f32(0.58), (RESULTS,)),
    "a dynamic size, upwards": (bicubic(UP, 3, 0.7, dynamic=[0]), 0.7, (SIZE,)),
    "a dynamic size, downwards": (bicubic(DOWN, 3, 1.7, dynamic=[0]), f32(1.7), (SIZE,)),
    "another size is dynamic": (bicubic(UP, 50, 0.58, dynamic=[1]), f32(0.58), (SIZE,)),
    "a given size, upwards": (bicubic(UP, 10, 0.7, dynamic=[0], out_size=SEVEN_BY_TWO), f32(0.7), ()),
    "a given size, downwards": (nearest(DOWN, 3, 1.7, dynamic=[0], out_size=SEVEN_BY_TWO), below(1.7), ()),
    "a given size and another step": (
        nearest(DOWN, 3, 0.58, dynamic=[0], out_size=SEVEN_BY_TWO),
        f32(0.58),
        (RESULTS,),
    ),
    "a list of sizes": (bicubic(UP, 10, 0.7, size_tensor=SEVEN_BY_TWO), f32(0.7), ()),
    "a given size spares the scale": (bicubic(UP, 10, 0.7, out_size=SEVEN_BY_TWO), f32(0.7), ()),
    "ten significant bits": (bicubic(UP, 3, 1023 / 1024, dynamic=[0]), 1023 / 1024, ()),
    "eleven significant bits": (bicubic(DOWN, 3, 2047 / 2048, dynamic=[0]), 2047 / 2048, (SIZE,)),
    "a scale that is not in use": (bicubic(UP, 3, -0.7, dynamic=[0]), f32(-0.7), ()),
    "a gradient": (resize(UP, "bicubic_interp_grad", (10, 2), (0.7, 1), to=(7, 2)), 0.7, ()),
}


@pytest.mark.parametrize(("model", "scale", "findings"), SCALES.values(), ids=SCALES)
def test_the_least_surprising_scale_is_chosen(model, scale, findings):
    outcome = model.convert()
    before, after = interpolation_in(model.data), interpolation_in(outcome.data)

    assert (after.attributes["scale"].unwrap(), findings_of(outcome)) == ([scale, 1], findings)
    assert [operand.id for operand in after.operands] == [operand.id for operand in before.operands]


@pytest.mark.parametrize(
    ("model", "scales", "is_reported"),
    [
        (resize(UP, "nearest_interp", (4, 4), (2,)), [], True),
        (resize(UP, "nearest_interp_grad", (4, 4), (2,), to=(8, 8)), [], True),
        (resize(DOWN, "nearest_interp", (4, 4), (2,)), [2], False),
        (resize(UP, "nearest_interp", (4, 4), ()), [], False),
        (resize(UP, "nearest_interp", (10, 2), (0.7, 1, 3)), [0.7, 1, 3], True),
        (bicubic(UP, 3, 0.7), [f32(0.7), 1], False),
        (bicubic(DOWN, 3, 0.7), [f32(0.7), 1], False),
        (bicubic(DOWN, 3, 0.7, dynamic=[0]), [f32(0.7), 1], False),
        (bicubic(UP, 3, 2, size_tensor=SEVEN_BY_TWO), [2, 1], False),
        (bicubic(UP, 3, 2, scale_tensor=Constant(2, "float32")), [2, 1], False),
        # These get an `out_size`.
        (bicubic(UP, 50, 0.58), [f32(0.58), 1], True),
        (resize(UP, "bicubic_interp", (50, 0), (0.58, 1)), [f32(0.58), 1], True),
    ],
)
def test_the_rewrite_is_reported_when_it_does_more_than_retype(model, scales, is_reported):
    outcome = model.convert()

    assert interpolation_in(outcome.data).attributes["scale"].unwrap() == scales
    assert any("interpolation" in change.step.split() for change in outcome.changes) == is_reported


def sized(operator, sizes, to, **options):
    return resize(UP, operator, sizes, (), to=to, **options)


WARNINGS = {
    "a scale at run time": (nearest(UP, 4, 0.7, scale_tensor=np.ones(1, "float32")), (SIZE,)),
    "an inexact constant scale": (nearest(UP, 4, 2, scale_tensor=Constant(0.7, "float32")), (SIZE,)),
    "an exact constant scale": (nearest(UP, 4, 0.7, dynamic=[0], scale_tensor=Constant(2, "float32")), ()),
    "a scale at run time beside a size": (
        nearest(UP, 4, 2, scale_tensor=np.ones(1, "float32"), out_size=SEVEN_BY_TWO),
        (),
    ),
    "float64 to one pixel": (sized("trilinear_interp", (2, 2, 2), (2, 2, 1), dtype="float64"), (RESULTS,)),
    "a gradient to one pixel": (sized("trilinear_interp_grad", (2, 2, 2), (2, 2, 1)), (RESULTS,)),
    "one pixel stays one": (sized("linear_interp", (1,), (1,)), ()),
    "to two pixels": (sized("linear_interp", (4,), (2,)), ()),
    "bilinear to one pixel": (sized("bilinear_interp", (4, 4), (1, 1)), ()),
    "aligned corners": (sized("linear_interp", (4,), (1,), align_corners=True), ()),
    "no half pixels": (sized("linear_interp", (4,), (1,), align_mode=1), ()),
    "a long axis": (sized("linear_interp", (151,), (200,)), (RESULTS,)),
    "a long axis without half pixels": (sized("linear_interp", (151,), (200,), align_mode=1), ()),
    "the longest short axis": (sized("linear_interp", (150,), (200,)), ()),
    "a step that is a power of two": (sized("linear_interp", (151,), (604,)), ()),
    "an unknown step": (sized("linear_interp", (151,), None), ()),
    "a long height": (sized("bilinear_interp", (151, 2), (200, 2)), (RESULTS,)),
    "a long height, to one pixel": (sized("bilinear_interp", (151, 2), (1, 2)), (RESULTS,)),
    "a long width": (sized("bilinear_interp", (2, 151), (2, 200)), ()),
    "a long depth": (sized("trilinear_interp", (151, 2, 2), (200, 2, 2)), ()),
    "float64": (sized("linear_interp", (3,), (5,), dtype="float64", align_corners=True), (RESULTS,)),
    "uint8": (sized("bilinear_interp", (3, 3), (5, 5), dtype="uint8"), (RESULTS,)),
    "bilinear without half pixels": (sized("bilinear_interp", (3, 3), (5, 5), dtype="float64", align_mode=1), ()),
}


@pytest.mark.parametrize(("model", "findings"), WARNINGS.values(), ids=WARNINGS)
def test_what_no_scale_can_keep_is_warned_of(model, findings):
    assert findings_of(model.convert()) == findings


@pytest.mark.parametrize(("way", "sample"), [(UP, 0), (DOWN, 1.5)])
def test_an_axis_that_shrinks_to_one_is_sampled_as_in_the_source(way, sample):
    model = resize(way, "linear_interp", (4,), (0.25,), dynamic=[0])
    outcome = model.convert()
    (result,) = evaluate(pirlib.loads(outcome.data), model.feed, model.target)
    assert (result.tolist(), outcome.exact) == ([[[sample]]], True)


@pytest.mark.parametrize("way", [UP, DOWN])
def test_a_computed_size_keeps_the_kernel_which_is_faster_than_a_formula(way):
    outcome = resize(way, "trilinear_interp", (2, 2, 2), (), out_size=np.array([4, 4, 4], "int32")).convert()
    *_, last, _ = pirlib.loads(outcome.data).walk()
    assert (last.name, outcome.exact) == ("pd_op.trilinear_interp", True)
