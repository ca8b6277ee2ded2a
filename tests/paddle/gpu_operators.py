"""Models of operators that a CPU build of Paddle can neither emit nor run, with outputs from their definitions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import pirlib
from pirlib import Attribute, AttrKind, DataType, Place, TensorType
from tests.support import op


def depthwise(x, kernel, bias):
    spatial = tuple(range(2, x.ndim))
    windows = sliding_window_view(x, kernel.shape[2:], spatial)
    weighted = windows * kernel.reshape(-1, *[1] * len(spatial), *kernel.shape[2:])
    return weighted.sum(tuple(range(x.ndim, windows.ndim))) + bias.reshape(-1, *[1] * len(spatial))


def convolution(rank, layout):
    ones, zeros = (Attribute.array(AttrKind.I32, [n] * rank) for n in (1, 0))
    texts = {"padding_algorithm": "EXPLICIT", "data_format": layout}
    numbers = {"strides": ones, "paddings": zeros, "dilations": ones, "groups": Attribute(AttrKind.I32, 3)}
    return numbers | {name: Attribute(AttrKind.STR, text) for name, text in texts.items()}


def extreme(dim, keepdim):
    flags = {"keepdim": Attribute(AttrKind.BOOL, keepdim), "flatten": Attribute(AttrKind.BOOL, False)}
    return flags | {"dim": Attribute(AttrKind.I32, dim)}


def norm(*shape):
    return {"normalized_shape": Attribute.array(AttrKind.I64, shape), "epsilon": Attribute(AttrKind.F64, 1e-3)}


def cases():
    """Yield operator, attributes, inputs (None where left out) and outputs (None where not fetched)."""
    random = np.random.default_rng(7)
    shapes = (3, 4, 5), (4, 5), (2, 3, 6, 6), (3, 1, 3, 3), (1, 3, 4, 4, 4), (3, 1, 2, 2, 2), (3,)
    x, scale, image, kernel, volume, kernel_3d, bias = (random.normal(size=s).astype("float32") for s in shapes)
    flat, last = depthwise(image, kernel, bias), (0, 2, 3, 1)
    yield "max_with_index", extreme(1, False), [x], [x.max(1), x.argmax(1)]
    yield "min_with_index", extreme(-1, True), [x], [x.min(-1, keepdims=True), x.argmin(-1, keepdims=True)]
    yield "rms_norm", norm(4, 5), [x, scale], [x / np.sqrt((x * x).mean((1, 2), keepdims=True) + 1e-3) * scale, None]
    yield "rms_norm", norm(5), [x, None], [x / np.sqrt((x * x).mean(2, keepdims=True) + 1e-3), None]
    yield "depthwise_conv2d_bias", convolution(2, "NCHW"), [image, kernel, bias], [flat]
    yield "depthwise_conv2d_bias", convolution(2, "NHWC"), [image.transpose(last), kernel, bias], [flat.transpose(last)]
    yield (
        "depthwise_conv3d_bias",
        convolution(3, "NCDHW"),
        [volume, kernel_3d, bias],
        [depthwise(volume, kernel_3d, bias)],
    )


def type_of(array):
    return (
        TensorType.of(DataType.FLOAT32, (-1,))
        if array is None
        else TensorType.of(DataType(array.dtype.name), array.shape)
    )


def feed(id, array):
    return op(
        "pd_op.data",
        results=[(id, type_of(array))],
        name=Attribute(AttrKind.STR, f"x{id}"),
        shape=Attribute(AttrKind.INTARRAY, array.shape),
        dtype=Attribute(AttrKind.DTYPE, DataType.FLOAT32),
        place=Attribute(AttrKind.PLACE, Place()),
    )


def fetch(id, column, array):
    name, col = Attribute(AttrKind.STR, f"y{column}"), Attribute(AttrKind.I32, column)
    return op("pd_op.fetch", [id], [(id + 10, type_of(array))], name=name, col=col)


def save_all(folder):
    for number, (name, attributes, inputs, outputs) in enumerate(cases()):
        fed = {id: array for id, array in enumerate(inputs, 1) if array is not None}
        wanted = [array for array in outputs if array is not None]
        operands = [id * (id in fed) for id in range(1, len(inputs) + 1)]
        ops = [
            *(feed(id, array) for id, array in fed.items()),
            op(f"pd_op.{name}", operands, [(id, type_of(array)) for id, array in enumerate(outputs, 10)], **attributes),
            *(fetch(10 + column, column, array) for column, array in enumerate(wanted)),
        ]
        (model := folder / f"{number}-{name}").mkdir(parents=True)
        (model / "inference.json").write_bytes(pirlib.dumps(pirlib.Program.of(ops, version=4)))
        arrays = {f"in_x{id}": array for id, array in fed.items()} | {f"out_{i}": y for i, y in enumerate(wanted)}
        np.savez(model / "io.npz", **arrays)
    return sorted(folder.glob("*/inference.json"))
