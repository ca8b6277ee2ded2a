"""Runs in Paddle's interpreter. Usage: save_near_misses.py FOLDER FIRST_SEED COUNT

Saves tiny programs that a pass of the predictor matches, or nearly does, with the executor's outputs. Each begins with
the pattern of a pass or with one of oneDNN's kernels, and goes on with what could be fused into that. They vary in axis,
order, rank and constant, in broadcasts that show only at run time, and in second readers.
"""

import math
import os
import random
import shutil
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle
import paddle.nn.functional as F  # noqa: N812 - Paddle's own habit

pick, rng = random.choice, random.random


class Net:
    """It is built twice from one seed: with static shapes, which it notes, and then with the open ones that it saves."""

    def __init__(self, seed, noted=None):
        random.seed(seed)
        np.random.seed(seed)
        self.is_final, self.noted = noted is not None, noted or []
        self.open = pick([(), (0,), (0,), (0, 2, 3), (0, 1)])
        self.feed, self.inputs, self.outputs, self.steps = {}, [], [], []

    def shape(self, x):
        if not self.is_final:
            self.noted.append(list(x.shape))
        return self.noted.pop(0) if self.is_final else list(x.shape)

    def input(self, *shape, fixed=()):
        name = f"x{len(self.feed)}"
        is_open = [self.is_final and axis in self.open and axis not in fixed for axis in range(len(shape))]
        self.feed[name] = np.random.uniform(-2, 2, shape).astype("float32") * pick([1, 1, 1, 1, 1, 0, 20])
        self.inputs.append(paddle.static.data(name, [-1 if free else size for free, size in zip(is_open, shape, strict=True)]))  # fmt: skip
        return self.inputs[-1]

    def weight(self, *shape, low=-1):
        values = paddle.nn.initializer.Assign(np.random.uniform(low, 1, shape).astype("float32"))
        return paddle.create_parameter(shape, "float32", default_initializer=values)

    def other(self, shape):
        """A second operand: equal, smaller or larger, and an input, a weight or computed from one."""
        shape = pick([shape, shape, shape, shape[-1:], shape[1:], [1], [], [2, *shape], [1, *shape[1:]], [1, *shape[1:2], *[1] * (len(shape) - 2)], [size if rng() < 0.5 else 1 for size in shape], [3 if size == 1 else size for size in shape], shape[1:2], [1, *shape[1:2]]])  # fmt: skip
        weights = [lambda: self.weight(*shape), lambda: self.weight(*shape).tanh(), lambda: paddle.full(shape, 0.5) * 2]
        return pick([lambda: self.input(*shape)] * 3 + [lambda: self.input(*shape).tanh(), *weights])()

    def reshaped(self, x, sizes):
        """The batch is copied or inferred, as exporters do."""
        same = sizes[:1] == self.shape(x)[:1]
        return x.reshape([pick([0, -1, sizes[0]] if same else [-1, sizes[0]]), *sizes[1:]])


def image(net):
    return net.input(pick([1, 2]), 4, *pick([(4, 4), (4, 4), (6, 4), (1, 1)]), fixed=[1])


def convolved(net, x, channels=None):
    size, groups = pick([1, 3]), pick([1, 1, 2, 4])
    options = {"padding": pick([size // 2, "SAME"]), "groups": groups, "dilation": 1}
    bias = pick([lambda: net.weight(channels or 4), lambda: None])()
    return F.conv2d(x, net.weight(channels or 4, 4 // groups, size, size), bias, **options)


def convolution(net):
    return convolved(net, image(net), pick([4, 4, 8]))


def deconvolution(net):
    groups, bias = pick([1, 1, 2, 4]), pick([lambda: net.weight(4), lambda: None])()
    options = {"stride": 2, "groups": groups, "padding": pick([0, 0, 1]), "output_padding": pick([0, 0, 1])}
    return F.conv2d_transpose(image(net), net.weight(4, 4 // groups, 3, 3), bias, **options)


def volume(net):
    bias = pick([lambda: net.weight(4), lambda: None])()
    return F.conv3d(net.input(2, 4, 4, 4, 4, fixed=[1]), net.weight(4, 4, 1, 1, 1), bias)


def branches(net):
    x = image(net)
    return paddle.concat([convolved(net, x) for _ in range(pick([1, 2, 3]))], pick([1, 1, 0, 3]))


def product(net):
    def factor(rank, make):
        shape = [pick([2, 2, 1]), pick([4, 4, 1]), 4, 4][-rank:]
        if rank > 1 and rng() < 0.35:
            order = random.sample(range(rank), rank)
            x = make(*pick([shape, [math.prod(shape)], [shape[0], math.prod(shape[1:])]]))
            return net.reshaped(x, [shape[order.index(axis)] for axis in range(rank)]).transpose(order)
        return scaled(net, make(*shape)) if rng() < 0.3 else make(*shape)

    x, y = (
        factor(pick([1, 2, 2, 3, 3, 4, 4]), net.input),
        factor(pick([1, 2, 2, 2, 3, 4]), pick([net.input, net.weight])),
    )
    return paddle.matmul(x, y, rng() < 0.15, rng() < 0.25)


def linear(net):
    x = net.input(*pick([(2, 4), (2, 3, 4), (1, 4), (2, 2, 3, 4), (4,)]))
    return F.linear(x, net.weight(4, 4), net.weight(*pick([(4,), (4,), (1, 4)])))


def product_of_reshapes(net):
    weight = pick([lambda: net.weight(16), lambda: net.input(16), lambda: net.weight(4, 4)])().reshape([4, 4])
    y = paddle.matmul(net.input(2, 3, 4).reshape([-1, 4]), weight).reshape(pick([[-1, 3, 4], [-1, 4], [3, -1, 4]]))
    bias = net.weight(*pick([(4,), (1, 4), (3, 4)]))
    return pick([lambda: y + bias, lambda: bias + y])()


def attention(net):
    parts = net.input(2, 4, 3, 4, 4, fixed=[2, 3]).transpose(pick([[2, 0, 3, 1, 4], [2, 0, 1, 3, 4]]))
    queries, keys, values = (parts[index] for index in pick([(0, 1, 2), (1, 0, 2), (2, 1, 0)]))
    scores = F.softmax(paddle.matmul(queries, keys.transpose([0, 1, 3, 2])), pick([-1, -1, 2]))
    return paddle.matmul(scores, values).transpose(pick([[0, 2, 1, 3], [0, 1, 3, 2]]))


def shuffle(net):
    split = pick([[0, 2, 2, 4, 4], [0, 1, 4, 4, 4], [0, 4, 1, 4, 4], [0, 2, 2, 2, 8], [0, 2, 4, 2, 4], [1, 2, 2, 8, 4], [0, 2, 1, 8, 4]])  # fmt: skip
    y = net.input(2, 4, 4, 4).reshape(split).transpose(pick([[0, 2, 1, 3, 4], [0, 2, 1, 3, 4], [0, 1, 2, 3, 4]]))
    return y.reshape(pick([[0, split[1] * split[2], *split[3:]], [-1, 4, 4, 4], [-1, 4, 2, 8], [1, 4, 8, 4]]))


def squeezed(net):
    shape = pick([(2, 1, 3, 4), (1, 1, 3, 4), (2, 3, 1, 4), (2, 3, 4, 1)])
    axes = [axis - pick([0, 4]) for axis, size in enumerate(shape) if size == 1]
    return transposed(net, net.input(*shape).squeeze(pick([axes, axes[:1], None])))


def plain(net):
    return net.input(*pick([(2, 4), (1, 4), (2, 3, 4), (2, 4, 4, 4), (1, 4, 1, 1), (4,), (1, 1, 4)]))


def activated(net, x):
    return pick([
        F.relu, F.relu6, F.sigmoid, F.tanh, F.swish, F.hardswish, F.mish, paddle.abs, F.gelu, F.elu, F.silu, paddle.exp,
        lambda x: F.gelu(x, True), lambda x: F.leaky_relu(x, pick([0.1, 0.0, -0.5, 2.0])), lambda x: (x * x).sqrt(),
        lambda x: F.hardsigmoid(x, pick([0.2, -0.3]), pick([0.5, 0.1])), lambda x: x.clip(pick([None, -0.5]), 0.75),
        lambda x: F.softplus(x, pick([1, 2, 0.5]), pick([20, 20, 3])), lambda x: paddle._C_ops.mish(x, pick([20.0, 1.0])),
    ])(x)  # fmt: skip


def scaled(net, x):
    bias = pick([0.0, 0.0, 0.0, 0.5, 1e-6])
    y = paddle.scale(x, pick([2.0, 0.5, -1.0, 1.0, 0.0]), bias, rng() < 0.8)
    return (y.abs() * 1e6).clip(max=3) if bias == 1e-6 else y


def combined(net, x):
    operate = pick([paddle.add, paddle.add, paddle.add, paddle.subtract, paddle.multiply, paddle.divide])
    y = net.other(net.shape(x))
    if operate is paddle.divide:
        return pick([lambda: x / (y.abs() + 1), lambda: y / (x.abs() + 1)])()
    return pick([lambda: operate(x, y), lambda: operate(x, y), lambda: operate(y, x)])()


def normalised(net, x):
    channels = net.shape(x)[1]
    statistics = [net.weight(channels, low=low) for low in (-1, 0.5, -1, -1)]
    layout = {2: "NC", 3: "NCL", 4: "NCHW", 5: "NCDHW"}[x.ndim]
    return F.batch_norm(x, *statistics, epsilon=pick([1e-5, 1e-5, 0.1]), data_format=layout)


def transposed(net, x):
    order = [0, 2, 1, 3] if x.ndim == 4 and rng() < 0.5 else random.sample(range(x.ndim), x.ndim)
    return x.transpose([axis - x.ndim for axis in order] if rng() < 0.1 else order)


def reshaped(net, x):
    first, *rest = net.shape(x)
    size = math.prod(rest)
    return net.reshaped(x, pick([[first, size], [first * size], [first, *rest[:1], math.prod(rest[1:])], [first, math.prod(rest[:-1]), *rest[-1:]], [first, 1, *rest], [size, first]]))  # fmt: skip


def unsqueezed(net, x):
    return x.unsqueeze(pick([[0], [1], [-1], [-2], [0, 2], [2, 0], [1, -1]]))


def through_a_kernel(net, x):
    shape, axis = net.shape(x), pick(range(-x.ndim, x.ndim))
    return pick([
        lambda: F.softmax(x, axis), lambda: F.log_softmax(x, axis), lambda: x.flatten(min(1, x.ndim - 1)),
        lambda: pick([x.sum, x.mean, x.max, x.min])(pick([axis, None, [0, -1][: x.ndim]]), keepdim=rng() < 0.5),
        lambda: paddle.concat([x, x * 2], axis), lambda: paddle.stack([x, x + 1], axis), lambda: paddle.add_n([x, x.tanh()]),
        lambda: paddle.split(paddle.concat([x, x.tanh()], axis), 2, axis)[1], lambda: x.expand([2, *[-1] * x.ndim]),
        lambda: paddle.slice(x, [axis % x.ndim], [pick([0, -1])], [pick([shape[axis], 99])]),
        lambda: F.layer_norm(x, shape[-1:], net.weight(shape[-1]), net.weight(shape[-1]), 0.01),
        lambda: F.prelu(x, net.weight(pick([1, shape[1]]))), lambda: F.linear(x, net.weight(shape[-1], 4), net.weight(4)),
        lambda: pick([F.avg_pool2d, F.max_pool2d])(x, pick([2, 3]), 2, 1, ceil_mode=rng() < 0.5),
        lambda: pick([F.adaptive_avg_pool2d, F.adaptive_max_pool2d])(x, pick([1, 2, 3])), lambda: convolved(net, x),
        lambda: F.interpolate(x, scale_factor=pick([2, 3, 1.5]), mode=pick(["nearest", "bilinear"])),
        lambda: F.interpolate(x, [5, 8], mode="bilinear", align_corners=rng() < 0.5, align_mode=pick([0, 1])),
        lambda: F.pad(x, [1, 0, 2, 1], pick(["constant", "replicate"]), pick([0.0, 1.5])),
    ])()  # fmt: skip


def read_again(net, x):
    net.outputs.append(pick([lambda: x, x.tanh])())
    return x


STARTS = [convolution, deconvolution, volume, branches, product, linear, product_of_reshapes, attention, shuffle, squeezed, plain]  # fmt: skip
STARTS += [convolution, product, product, plain, plain]
STEPS = [activated, scaled, combined] * 3 + [transposed, reshaped, through_a_kernel] * 2
STEPS += [normalised, unsqueezed, read_again]


def built(seed, noted=None):
    program, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(program, startup), paddle.utils.unique_name.guard():
        net = Net(seed, noted)
        net.steps = [STARTS[seed % len(STARTS)], *random.choices(STEPS, k=pick([1, 2, 2, 3, 4]))]
        x = net.steps[0](net)
        for step in net.steps[1:]:
            x = step(net, x)
        net.outputs += [x, net.weight(1) + net.inputs[0].numel().cast("float32")]  # 3.0.0 needs a parameter.
    return net, program, startup


def save(seed, root):
    net, program, startup = built(seed, built(seed)[0].noted)
    prefix = root / f"{seed}_{'_'.join(step.__name__ for step in net.steps)}" / "inference"
    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(startup)
    paddle.static.save_inference_model(str(prefix), net.inputs, net.outputs, executor, program=program)
    with paddle.static.scope_guard(paddle.static.Scope()):
        loaded, names, fetches = paddle.static.load_inference_model(str(prefix), executor)
        feed = {name: net.feed[name] for name in names}
        outputs = executor.run(loaded, feed, fetches)
    if all(np.isfinite(output).all() for output in outputs):
        arrays = {f"in_{name}": x for name, x in feed.items()} | {f"out_{i}": y for i, y in enumerate(outputs)}
        np.savez(prefix.with_name("io.npz"), **arrays)


def main(folder, first, count):
    """Many draws do not fit together, and a few crash the executor. Those leave nothing."""
    paddle.enable_static()
    for seed in range(int(first), int(first) + int(count)):
        if not os.fork():
            try:
                save(seed, Path(folder))
            finally:
                os._exit(0)
        os.wait()
    for case in Path(folder).iterdir():
        if not (case / "io.npz").exists():
            shutil.rmtree(case)


if __name__ == "__main__":
    main(*sys.argv[1:])
