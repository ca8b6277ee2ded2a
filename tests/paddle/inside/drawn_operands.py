"""Runs in Paddle's interpreter. Random inputs, weights and options for the case that `save_forms.py` is building."""

import random

import numpy as np
import paddle as P  # noqa: N812

rng = random.Random()
pick = rng.choice
case = {}


def maybe():
    return rng.random() < 0.5


def fed(data, free=(), always=False):
    name = f"x{len(case['feed'])}"
    case["feed"][name] = data
    shape = [-1 if axis in free and (always or case["is_dynamic"]) else size for axis, size in enumerate(data.shape)]
    case["inputs"].append(P.static.data(name, shape, data.dtype.name))
    return case["inputs"][-1]


def drawn(shape, low, high, dtype):
    if dtype == "bool":
        return np.array(np.random.rand(*shape) < 0.5)
    if "int" in dtype:
        return np.array(np.random.randint(1 if low > 0 or dtype == "uint8" else -6, 7, shape), dtype)
    return np.array(np.random.uniform(low, high, shape), dtype)


def x(*shape, low=-3, high=3, free=(0,), dtype=None):
    dtype = dtype or case["dtype"]
    t = fed(drawn(shape, low, high, dtype), free)
    return from_onednn(t) if case["is_embedded"] and dtype == "float32" and shape else t


def from_onednn(t):
    """The same values, as the result of a layer, which may be blocked in memory or fused with its reader."""

    def fixed(value):
        return P.create_parameter(value.shape, "float32", default_initializer=P.nn.initializer.Assign(value))

    def identity(size, *window):
        return fixed(np.eye(size, dtype="float32").reshape(size, size, *window))

    ways = [lambda: t * fixed(np.ones(1, "float32"))]
    if t.shape[-1] > 0:
        ways += [lambda: t @ identity(t.shape[-1]) + fixed(np.zeros(t.shape[-1], "float32"))]
    if 3 <= t.ndim <= 5 and t.shape[1] > 0:
        # On some CPUs, only a transposed one lays its result out in blocks.
        convolve = getattr(P.nn.functional, f"conv{t.ndim - 2}d{pick(['', '_transpose'])}")
        ways += [lambda: convolve(t, identity(t.shape[1], *[1] * (t.ndim - 2)))] * 2
    return pick(ways)()


def into_onednn(t):
    if not case["is_embedded"] or t.dtype != P.float32:
        return t
    return pick([lambda: t, lambda: P.nn.functional.relu(t) + t, lambda: t * t, lambda: P.tanh(t)])()


def any_shape(least=0):
    return (2, 3, 4, 5)[rng.randint(0, 4 - least) :]


def tensor(least=0, **options):
    return x(*any_shape(least), free=(0, 2), **options)


def positive(least=0):
    return tensor(least, low=0.1, high=4)


def unit():
    return tensor(low=-0.95, high=0.95)


def image(rank=2, last=False, channels=4):
    sizes = [rng.randint(5, 9) for _ in range(rank)]
    return x(2, *sizes, channels, free=range(rank + 1)) if last else x(2, channels, *sizes, free=(0, 2, 3, 4))


def weight(*shape, low=-0.5):
    value = drawn(shape, low, low + 1, case["dtype"])
    return P.create_parameter(shape, case["dtype"], default_initializer=P.nn.initializer.Assign(value))


def indices(below, *shape, dtype=None):
    return fed(np.array(np.random.randint(0, below, shape), dtype or pick(["int64", "int64", "int32"])))


def computed(value, dtype="int32"):
    """A setting that is sometimes a constant, and sometimes an input."""
    return fed(np.array(value, dtype)) if rng.random() < 0.3 else value


def axis_of(t):
    return rng.randint(-t.ndim, t.ndim - 1)


def layout(rank, last):
    spatial = ["L", "HW", "DHW"][rank - 1]
    return f"N{spatial}C" if last else f"NC{spatial}"


def padding(rank, most=2):
    return pick(
        [0, 1, rng.randint(0, most), "SAME", "VALID", [rng.randint(0, most) for _ in range(rank * pick([1, 2]))]]
    )
