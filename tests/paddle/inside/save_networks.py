"""Runs in Paddle's interpreter. Usage: save_networks.py FOLDER FIRST_SEED COUNT

Saves small networks drawn at random from everyday layers, with the executor's outputs. One operator seldom shows the
predictor's faults: they come from fusions, layouts and shared memory, so they need neighbours.
"""

import os
import random
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle
import paddle.nn.functional as F  # noqa: N812 - Paddle's own habit
from paddle import nn

C = 16
rng = random.Random()
pick = rng.choice


def maybe():
    return rng.random() < 0.5


def weight(*shape, low=None):
    bound = (3 / np.prod(shape[1:])) ** 0.5 if len(shape) > 1 else 0.5
    value = np.random.uniform(-bound if low is None else low, bound + (low or 0), shape).astype("float32")
    return paddle.create_parameter(shape, "float32", default_initializer=nn.initializer.Assign(value))


def bias(size=C):
    return weight(size) if maybe() else None


def conv(x, kernel=1, out=C, groups=1, **options):
    options.setdefault("padding", kernel // 2)
    return F.conv2d(x, weight(out, x.shape[1] // groups, kernel, kernel), bias(out), groups=groups, **options)


def linear(x, out=C):
    if rng.random() < 0.25:
        return paddle.matmul(x, weight(out, x.shape[-1]), transpose_y=True) + weight(out)
    return F.linear(x, weight(x.shape[-1], out), bias(out))


def batch_norm(x, **options):
    return F.batch_norm(x, weight(C), weight(C, low=0.5), weight(C), weight(C), **options)


def activation(x):
    return pick(ACTIVATIONS)(x)


def channels_last(x, layer):
    return layer(x.transpose([0, 2, 3, 1])).transpose([0, 3, 1, 2])


def channels_first(x, layer):
    return layer(x.transpose([0, 2, 1])).transpose([0, 2, 1])


def resize(x, **size):
    mode = pick(["nearest", "bilinear", "bilinear", "bicubic"])
    return F.interpolate(x, mode=mode, align_corners=mode != "nearest" and rng.random() < 0.3, **size)


def attention(x):
    if maybe():
        q, k, v = (linear(x).reshape([0, 0, 2, C // 2]).transpose([0, 2, 1, 3]) for _ in range(3))
    else:
        packed = linear(x, 3 * C).reshape([0, -1, 3, 2, C // 2]).transpose([2, 0, 3, 1, 4])
        q, k, v = packed[0], packed[1], packed[2]
    scores = pick(
        [lambda: paddle.matmul(q, k, transpose_y=True) * 0.3, lambda: (q * 0.3) @ k.transpose([0, 1, 3, 2])]
    )()
    if maybe():
        scores = scores + paddle.triu(paddle.full_like(scores, -1e4), 1)
    return x + pick([linear, activation])((F.softmax(scores) @ v).transpose([0, 2, 1, 3]).reshape([0, 0, C]))


def gated(x):
    value, gate = paddle.split(linear(x, 2 * C), pick([2, [C, -1], [-1, C], [C, C]]), -1)
    return value * activation(gate)


def spatial_gate(x):
    summary = paddle.concat([x.mean(1, keepdim=True), x.max(1, keepdim=True)], 1)
    return x * F.sigmoid(conv(summary, 3, 1))


def shuffle_by_hand(x):
    height, width = x.shape[2:] if min(x.shape[2:]) > 0 else (paddle.shape(x)[2], paddle.shape(x)[3])
    return x.reshape([-1, 2, C // 2, height, width]).transpose([0, 2, 1, 3, 4]).reshape([-1, C, height, width])


def recurrent(x):
    return pick([nn.LSTM, nn.GRU, nn.SimpleRNN])(C, C)(x)[0]


def branch(x):
    parameter_free = [lambda: activation_without_weights(x), lambda: x * paddle.sin(y := F.relu(x)) + y]
    return paddle.static.nn.cond(x.mean() > 0.1, pick(parameter_free), pick(parameter_free))


def loop(x):
    start = [paddle.zeros([1], "int64"), x]
    return paddle.static.nn.while_loop(lambda i, _: i < 2, lambda i, y: [i + 1, paddle.tanh(y) + x], start)[1]


def activation_without_weights(x):
    return pick(ACTIVATIONS[2:])(x)


ACTIVATIONS = [
    lambda x: F.prelu(x, weight(1)),
    lambda x: F.prelu(x, weight(x.shape[1] if x.shape[1] > 0 else 1)),
    *(F.relu, F.relu, F.relu6, F.gelu, F.silu, F.swish, F.hardswish, F.hardsigmoid, F.sigmoid, paddle.tanh, F.mish),
    *(F.elu, F.selu, F.celu, F.softplus, F.softsign, F.log_sigmoid, F.hardtanh, F.tanhshrink, paddle.abs),
    lambda x: F.leaky_relu(x, pick([0.01, 0.2])),
    lambda x: F.gelu(x, approximate=True),
    lambda x: F.elu(x, 0.5),
    lambda x: F.softplus(x, beta=pick([2, 0.5]), threshold=pick([20, 3])),
    lambda x: F.hardsigmoid(x, 0.2, 0.4),
    lambda x: paddle.clip(x, -1, 2),
    lambda x: paddle.clip(x, min=-0.5),
    lambda x: paddle.sqrt(x * x + 0.1),
    lambda x: x * 0.5 * (1 + paddle.erf(x / 2**0.5)),
    lambda x: x * F.relu6(x + 3) / 6,
    lambda x: x + paddle.sin(x).square(),
    lambda x: paddle.where(x > 0, x, paddle.expm1(x)),
    lambda x: paddle.maximum(x, 0.1 * x),
    lambda x: x * pick([2.0, -0.5, 1.0]) + pick([0.0, 0.25]),
    lambda x: paddle.scale(x, 0.7, 0.3, bias_after_scale=False),
    lambda x: 1 - x,
    lambda x: x,
]
ANY_RANK = {
    "branch": branch,
    "loop": loop,
    "activation": activation,
    "two_activations": lambda x: activation(activation(x)),
    "dropout": lambda x: x + F.dropout(x, 0.2, training=False, mode=pick(["upscale_in_train", "downscale_in_infer"])),
    "softmax": lambda x: pick([F.softmax, F.log_softmax])(x, pick([1, 2, -1])) + x,
    "centre": lambda x: x - pick([paddle.mean, paddle.max, paddle.min])(x, pick([1, -1, [1, 2], None]), keepdim=True),
    "share": lambda x: x / (1 + x.abs().sum(pick([1, -1, [0, 2]]), keepdim=True) / 8),
    "from_summary": lambda x: activation_without_weights(pick([paddle.subtract, paddle.add, paddle.multiply])(x.mean(pick([1, -1]), keepdim=True), x)),
    "standardise": lambda x: (x - x.mean(1, keepdim=True)) / paddle.sqrt(x.var(1, keepdim=True) + 0.1),
    "normalize": lambda x: F.normalize(x, axis=pick([1, -1])) * 3,
    "running_sum": lambda x: x + 0.1 * paddle.cumsum(x, pick([1, -1])),
    "mirror": lambda x: x + pick([lambda: paddle.flip(x, [2]), lambda: paddle.roll(x, 1, 2)])(),
    "ensemble": lambda x: pick([paddle.mean, paddle.sum, paddle.max])(paddle.stack([x, activation(x)], axis := pick([0, 1, -1])), axis),
    "add_n": lambda x: paddle.add_n([x, activation(x), x]) / 2,
    "widened": lambda x: x + x.mean(2, keepdim=True).expand(paddle.shape(x)),
    "lerp": lambda x: paddle.lerp(x, activation(x), 0.3) * F.sigmoid(x),
    "unsqueezed": lambda x: activation_without_weights(x.unsqueeze(axis := pick([0, 1, 2]))).squeeze(axis) + x,
    "positions": lambda x: x + 0.1 * pick([paddle.abs, lambda d: d * 2, lambda d: d.clip(-2, 2)])(paddle.cumsum(paddle.ones_like(x, "int64"), 1) - paddle.shape(x)[2]).cast("float32"),
    "logarithm": lambda x: paddle.log(y := F.softplus(x) + 0.1) + y,
}  # fmt: skip
IMAGE = ANY_RANK | {
    "conv": lambda x: activation(conv(x, pick([1, 3]))),
    "conv_norm": lambda x: activation(batch_norm(conv(x, pick([1, 3])))),
    "norm_first": lambda x: conv(activation(batch_norm(x))),
    "grouped": lambda x: activation(conv(x, 3, groups=pick([2, C]))),
    "depthwise_norm": lambda x: activation(batch_norm(conv(x, 3, groups=C))),
    "dilated": lambda x: activation(conv(x, 3, dilation=2, padding=pick([2, "SAME"]))),
    "strided": lambda x: resize(conv(x, 3, stride=2, padding=pick([1, "SAME", [0, 1, 0, 1]])), size=[8, 10]),
    "residual": lambda x: activation(x + conv(activation(conv(x)))),
    "residual_norm": lambda x: activation(batch_norm(conv(x, 3)) + pick([lambda: x, lambda: batch_norm(conv(x))])()),
    "dense": lambda x: conv(paddle.concat([x, y := x + conv(x), activation(y)], 1)),
    "inception": lambda x: activation(paddle.concat([conv(x, 1, C // 2), conv(x, 3, C // 2)], 1)),
    "layer_scale": lambda x: x + conv(x) * weight(C, 1, 1) + pick([weight(1), weight(1, C, 1, 1)]),
    "context": lambda x: activation(conv(x) + conv(F.adaptive_avg_pool2d(x, 1))),
    "squeeze_excite": lambda x: x * F.sigmoid(linear(F.relu(linear(x.mean([2, 3]))))).unsqueeze([2, 3]),
    "spatial_gate": spatial_gate,
    "pyramid": lambda x: x + resize(conv(F.max_pool2d(x, 2)), size=paddle.shape(x)[2:]),
    "pooled_pyramid": lambda x: x + resize(pick([F.adaptive_avg_pool2d, F.adaptive_max_pool2d])(x, pick([1, 2, 3])), size=paddle.shape(x)[2:]),
    "rescale": lambda x: F.avg_pool2d(resize(x, scale_factor=pick([2, 1.5])), 2),
    "pool": lambda x: F.avg_pool2d(x, 3, pick([1, 2]), 1, ceil_mode=maybe(), exclusive=maybe()),
    "max_pool": lambda x: F.max_pool2d(x, pick([2, 3]), pick([1, 2]), pick([0, 1, "SAME"]), ceil_mode=maybe()),
    "pad": lambda x: conv(F.pad(x, [1, 0, 0, 1], pick(["constant", "reflect", "replicate", "circular"]), pick([0.0, 1.0]))),
    "group_norm": lambda x: activation(F.group_norm(conv(x), 4, 1e-3, weight(C), weight(C))),
    "instance_norm": lambda x: activation(F.instance_norm(conv(x), weight=weight(C), bias=weight(C), eps=1e-3)),
    "response_norm": lambda x: F.local_response_norm(x, 3, 0.1),
    "shuffle": lambda x: pick([shuffle_by_hand, lambda y: F.channel_shuffle(y, 2)])(conv(x)),
    "halves": lambda x: paddle.concat([(parts := paddle.split(x, 2, 1))[1], conv(parts[0], 1, C // 2)], 1),
    "focus": lambda x: conv(paddle.concat([x[:, :, ::2], x[:, :, ::2] * 0.5], 1)),
    "crop": lambda x: conv(x[:, pick([0, 4]) :, 1:, :-1]),
    "pixel_shuffle": lambda x: F.avg_pool2d(F.pixel_shuffle(conv(x, 1, 4 * C), 2), 2),
    "deconv": lambda x: F.max_pool2d(activation(pick([batch_norm, lambda y: y])(F.conv2d_transpose(x, weight(C, C // (groups := pick([1, 1, 2, C])), 3, 3), bias(), 2, 1, pick([0, 1]), groups=groups))), 2),
    "convnext": lambda x: x + channels_last(conv(x, 3, groups=C), lambda y: linear(F.gelu(linear(F.layer_norm(y, [C], weight(C), weight(C), 1e-3))))),
    "nhwc_conv": lambda x: channels_last(x, lambda y: activation_without_weights(F.conv2d(y, weight(C, C, 3, 3), bias(), padding=1, data_format="NHWC"))),
    "nhwc_pool": lambda x: channels_last(x, lambda y: F.max_pool2d(y, 3, 1, 1, data_format="NHWC")),
    "nhwc_norm": lambda x: channels_last(x, lambda y: batch_norm(y, data_format="NHWC")),
    "rows": lambda x: x + 0.1 * paddle.matmul(F.softmax(paddle.matmul(y := activation(conv(x)), y, transpose_y=True) * 0.1), conv(x)),
    "non_local": lambda x: paddle.matmul(conv(x).reshape([0, C, -1]).transpose([0, 2, 1]), weight(C, C)).transpose([0, 2, 1]).reshape(paddle.shape(x)).reshape([0, C, 0, 0]),
    "tokens": lambda x: channels_first(x.flatten(2), linear).reshape(paddle.shape(x)).reshape([0, C, 0, 0]),
    "volume": lambda x: activation(F.conv3d(x.unsqueeze(2), weight(C, C, 1, 3, 3), bias(), padding=[0, 1, 1])).squeeze(2),
}  # fmt: skip
SEQUENCE = ANY_RANK | {
    "linear": lambda x: activation(linear(x)),
    "scaled_linear": lambda x: activation(linear(x * 0.5 + pick([0, 1])) * 2 + pick([0, 1])),
    "feed_forward": lambda x: x + linear(activation(linear(x, 2 * C))),
    "residual": lambda x: activation(pick([lambda: linear(x) + x, lambda: x + linear(x), lambda: linear(x) + linear(x)])()),
    "attention": attention,
    "gated": gated,
    "glu": lambda x: F.glu(linear(x, 2 * C)),
    "layer_norm": lambda x: F.layer_norm(x, [C], bias(), bias(), 1e-3),
    "rms_norm": lambda x: x * paddle.rsqrt(pick([x.pow(2), x.square(), x * x]).mean(-1, keepdim=True) + 1e-2) * weight(C),
    "rotary": lambda x: x * paddle.cos(y := linear(x)) + paddle.concat([-x[..., C // 2 :], x[..., : C // 2]], -1) * paddle.sin(y),
    "shift": lambda x: x + F.pad(x, [0, 0, 1, 0, 0, 0])[:, :-1],
    "first_token": lambda x: x + activation_without_weights(linear(x[:, pick([0, -1])])).unsqueeze(1),
    "class_token": lambda x: paddle.concat([weight(1, 1, C).expand([paddle.shape(x)[0], -1, -1]), x], 1),
    "pooled_attention": lambda x: x + (F.softmax(linear(x, 1), 1) * x).sum(1, keepdim=True),
    "gram": lambda x: paddle.matmul(x, paddle.matmul(x, x, transpose_x=True) * 0.05),
    "einsum": lambda x: paddle.einsum("btc,cd->btd", x, weight(C, C)),
    "flat_linear": lambda x: activation(linear(x.reshape([-1, C]))).reshape(paddle.shape(x)).reshape([0, 0, C]),
    "conv1d": lambda x: channels_first(x, lambda y: activation(F.conv1d(y, weight(C, C // (groups := pick([1, C])), 3), bias(), padding=1, groups=groups))),
    "conv1d_last": lambda x: activation(F.conv1d(x, weight(C, C, 3), bias(), padding=1, data_format="NLC")),
    "pool1d": lambda x: channels_first(x, lambda y: pick([F.avg_pool1d, F.max_pool1d])(y, 3, 1, 1)),
    "norm1d": lambda x: channels_first(x, lambda y: activation(batch_norm(y, data_format="NCL"))),
    "recurrent": recurrent,
}  # fmt: skip
TO_SEQUENCE = [lambda x: x.mean(2), lambda x: x.max(3), lambda x: x.flatten(2), lambda x: x[:, :, 0]]
HEADS = [
    lambda x: x,
    lambda x: F.softmax(linear(x)),
    lambda x: activation(linear(activation(linear(x.mean(1))))),
    lambda x: [y := linear(x), activation(y)],
    lambda x: linear(x, 1).squeeze(-1),
    lambda x: [x.mean(), x[0, 0, 0], x.sum([1, 2])],
]


def network(x):
    if x.ndim == 4:
        x = conv(x)
        for _ in range(rng.randint(1, 4)):
            x = IMAGE[pick(sorted(IMAGE))](x)
        if maybe():
            return x
        x = pick(TO_SEQUENCE)(x).transpose([0, 2, 1])
    else:
        x = linear(x)
    for _ in range(rng.randint(1, 3)):
        x = SEQUENCE[pick(sorted(SEQUENCE))](x)
    return pick(HEADS)(x)


def save(seed, folder):
    rng.seed(seed)
    np.random.seed(seed)
    paddle.seed(seed)
    shape = pick([(3, 8, 10), (3, 8, 10), (5, 6), (5, 6), (3, 9, 7)])
    data = np.random.uniform(-2, 2, (pick([1, 2, 2]), *shape)).astype("float32")
    free_axes = pick([(), (0,), (0, 2, 3) if data.ndim == 4 else (0, 1)])
    program, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(program, startup), paddle.utils.unique_name.guard():
        x = paddle.static.data("x", [-1 if axis in free_axes else size for axis, size in enumerate(data.shape)])
        results = network(x)
    results = results if isinstance(results, list) else [results]
    executor = paddle.static.Executor(paddle.CPUPlace())
    with paddle.static.scope_guard(paddle.static.Scope()):
        executor.run(startup)
        outputs = executor.run(program, feed={"x": data}, fetch_list=results)
        # Large values carry rounding errors that the tolerance would take for faults.
        if all(np.abs(output).max() < 20 for output in outputs):
            paddle.static.save_inference_model(str(folder / "inference"), [x], results, executor, program=program)
            np.savez(folder / "io.npz", in_x=data, **{f"out_{i}": output for i, output in enumerate(outputs)})


def main(folder, first, count):
    paddle.enable_static()
    for seed in range(int(first), int(first) + int(count)):
        try:
            save(seed, Path(folder, f"net_{seed}"))
        except (ValueError, RuntimeError, AssertionError) as error:  # Not every draw fits together.
            print("skipped", seed, " ".join(str(error).split())[-150:], sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
