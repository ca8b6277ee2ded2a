"""Runs in Paddle's interpreter. Usage: save_blocks.py FOLDER FIRST_SEED COUNT

Saves small networks made of the building blocks of real architectures, with the executor's outputs. The seed picks the
block, in turn, and its options. They are written as model code is, in dynamic mode, and exported with `jit.save`.
"""

import math
import os
import random
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle
import paddle.nn.functional as F  # noqa: N812 - Paddle's own habit
from paddle import _C_ops, nn
from paddle.quantization import QAT, QuantConfig
from paddle.quantization.quanters import FakeQuanterWithAbsMaxObserver

C = 16
HEADS = 2
rng = random.Random()
pick = rng.choice


def maybe():
    return rng.random() < 0.5


def noise(*shape, low=-1.0, high=1.0):
    return np.random.uniform(low, high, shape).astype("float32")


def split_heads(x):
    return x.reshape([0, 0, -1, C // HEADS]).transpose([0, 2, 1, 3])


def merge_heads(x):
    return x.transpose([0, 2, 1, 3]).reshape([0, 0, C])


class Block(nn.Layer):
    """`inputs` gives each array with the axes that the export leaves open. Options are drawn before the export."""

    def inputs(self):
        return [(noise(2, 6, C), pick([(), (0,), (0, 1)]))]


class MaskedAttention(Block):
    def __init__(self):
        super().__init__()
        self.qkv, self.out = nn.Linear(C, 3 * C), nn.Linear(C, C)
        self.masking = pick(["python-scalar", "two-scalars", "tensor-scalar", "additive", "masked-fill"])

    def inputs(self):
        free = pick([(), (0, 1)])
        return [(noise(2, 6, C), free), (np.array([[1, 1, 1, 1, 0, 0], [1] * 6]), free)]

    def forward(self, x, tokens):
        q, k, v = (split_heads(part) for part in paddle.split(self.qkv(x), 3, -1))
        scores = paddle.matmul(q, k, transpose_y=True) / paddle.sqrt(paddle.to_tensor(C / HEADS))
        length = paddle.shape(x)[1]
        mask = paddle.tril(paddle.ones([length, length])).cast("bool") & tokens.cast("bool")[:, None, None, :]
        if self.masking == "python-scalar":
            scores = paddle.where(mask, scores, -1e9)
        elif self.masking == "two-scalars":
            scores = scores + paddle.where(mask, 0.0, -1e9).cast("float32")
        elif self.masking == "tensor-scalar":
            scores = paddle.where(mask, scores, paddle.to_tensor(-1e4))
        elif self.masking == "additive":
            scores = scores + (1 - mask.cast("float32")) * -1e4
        else:
            scores = paddle.masked_fill(scores, ~mask, -1e4)
        return x + self.out(merge_heads(F.softmax(scores) @ v))


class CachedRotaryDecoder(Block):
    """A Llama's layer: RMSNorm, rotary positions, grouped keys, a KV cache and a gated feed-forward."""

    def __init__(self):
        super().__init__()
        self.q, self.kv = nn.Linear(C, C, bias_attr=False), nn.Linear(C, C, bias_attr=pick([None, False]))
        self.gate, self.down = nn.Linear(C, 2 * C, bias_attr=False), nn.Linear(C, C, bias_attr=False)
        self.gain = self.create_parameter([C], default_initializer=nn.initializer.Uniform(0.5, 1.5))
        angles = np.outer(np.arange(16), 0.5 ** np.arange(C // HEADS // 2)).astype("float32")
        self.register_buffer("angles", paddle.to_tensor(np.concatenate([angles, angles], -1)))

    def inputs(self):
        past = pick([1, 4])
        return [(noise(2, pick([1, 3]), C), (0, 1)), *((noise(2, 1, past, C // HEADS), (0, 2)) for _ in "kv")]

    def norm(self, x):
        return x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5) * self.gain

    def rotated(self, x, start):
        angles = self.angles[start : start + paddle.shape(x)[2]]
        half = C // HEADS // 2
        return x * angles.cos() + paddle.concat([-x[..., half:], x[..., :half]], -1) * angles.sin()

    def forward(self, x, keys, values):
        start = paddle.shape(keys)[2]
        k, v = (part.unsqueeze(1) for part in paddle.chunk(self.kv(self.norm(x)), 2, -1))
        keys, values = paddle.concat([keys, self.rotated(k, start)], 2), paddle.concat([values, v], 2)
        q = self.rotated(self.q(self.norm(x)).reshape([0, 0, HEADS, C // HEADS]).transpose([0, 2, 1, 3]), start)
        weights = F.softmax(paddle.matmul(q * 0.35, keys.tile([1, HEADS, 1, 1]), transpose_y=True))
        x = x + merge_heads(weights @ values.tile([1, HEADS, 1, 1]))
        gate, up = paddle.chunk(self.gate(self.norm(x)), 2, -1)
        return x + self.down(F.silu(gate) * up), keys, values


class Experts(Block):
    """Each expert takes the tokens that chose it, and the last is chosen by none."""

    def __init__(self):
        super().__init__()
        self.router = nn.Linear(C, 2)
        self.experts = nn.LayerList(nn.Sequential(nn.Linear(C, C, bias_attr=pick([None, False])), pick([nn.GELU, nn.Silu])(), nn.Linear(C, C)) for _ in range(3))  # fmt: skip

    def forward(self, x):
        tokens = x.reshape([-1, C])
        choice = self.router(tokens).argmax(-1)
        mixed = paddle.zeros_like(tokens)
        for number, expert in enumerate(self.experts):
            rows = paddle.nonzero(choice == number)
            mixed = paddle.scatter_nd_add(mixed, rows, expert(paddle.gather_nd(tokens, rows)))
        return F.softmax(mixed.reshape(paddle.shape(x)) + x)


class Windows(Block):
    """Swin's: pad, shift, partition, attend and merge."""

    def __init__(self):
        super().__init__()
        self.embed, self.mix, self.norm = nn.Linear(C, C), nn.Linear(C, C), nn.LayerNorm(C)
        self.pad, self.shift = pick([0, 2]), maybe()

    def inputs(self):
        return [(noise(2, 4, 4, C), pick([(), (0,)]))]

    def forward(self, x):
        side = 4 + self.pad
        y = F.pad(self.embed(x).transpose([0, 3, 1, 2]), [0, self.pad, 0, self.pad]).transpose([0, 2, 3, 1])
        if self.shift:
            y = paddle.roll(y, [-1, -1], [1, 2])
        windows = y.reshape([-1, side // 2, 2, side // 2, 2, C]).transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 4, C])
        windows = self.mix(F.softmax(paddle.matmul(windows, windows, transpose_y=True)) @ windows)
        y = windows.reshape([-1, side // 2, side // 2, 2, 2, C]).transpose([0, 1, 3, 2, 4, 5])
        return self.norm(x + y.reshape([-1, side, side, C])[:, :4, :4])


class VideoPatches(Block):
    """Time and space take turns as the sequence, and patches are cut with eight axes."""

    def __init__(self):
        super().__init__()
        self.embed, self.time = nn.Linear(8, C), nn.Linear(C, C)
        self.token = self.create_parameter([1, 1, C])
        self.norm = nn.LayerNorm(C)

    def inputs(self):
        return [(noise(2, 1, 4, 4, 4), pick([(), (0,)]))]

    def forward(self, x):
        patches = x.reshape([-1, 1, 2, 2, 2, 2, 2, 2]).transpose([0, 2, 4, 6, 1, 3, 5, 7])
        y = self.embed(paddle.sin(patches).reshape([-1, 2, 4, 8]))
        y = self.time(y.transpose([0, 2, 1, 3]).reshape([-1, 2, C])).reshape([-1, 4, 2, C])
        token = self.norm(self.token).expand([paddle.shape(x)[0], -1, -1])
        return paddle.concat([token, y.transpose([0, 2, 1, 3]).reshape([-1, 8, C])], 1)


class DeformableAttention(Block):
    def __init__(self):
        super().__init__()
        self.value, self.offsets, self.weights = nn.Conv2D(3, C, 3, padding=1), nn.Linear(C, HEADS * 3 * 2), nn.Linear(C, HEADS * 3)  # fmt: skip

    def inputs(self):
        free = pick([(), (0,)])
        return [(noise(2, 3, 6, 8), free), (noise(2, 5, C), free), (noise(2, 5, 2, low=0.2, high=0.8), free)]

    def forward(self, image, queries, centres):
        value = self.value(image).reshape([-1, C // HEADS, 6, 8])
        offsets = self.offsets(queries).reshape([-1, 5, HEADS, 3, 2]) / paddle.to_tensor([8.0, 6.0])
        grid = (2 * (centres[:, :, None, None] + offsets) - 1).transpose([0, 2, 1, 3, 4]).flatten(0, 1)
        sampled = F.grid_sample(value, grid, align_corners=False)
        weights = F.softmax(self.weights(queries).reshape([-1, 5, HEADS, 3])).transpose([0, 2, 1, 3])
        attended = (sampled * weights.reshape([-1, 1, 5, 3])).sum(-1).reshape([-1, C, 5])
        return queries + attended.transpose([0, 2, 1])


class DetectionHead(Block):
    """Levels are flattened and joined, suppressed, and what is left gets a mask. Half the time that is nothing."""

    def __init__(self):
        super().__init__()
        self.stem, self.boxes, self.scores = nn.Conv2D(3, C, 3, 2, 1), nn.Conv2D(C, 4, 1), nn.Conv2D(C, 2, 1)
        self.mask = nn.Sequential(nn.Conv2D(C, C, 3, padding=1), nn.ReLU(), nn.Conv2DTranspose(C, 1, 2, 2), nn.Sigmoid())  # fmt: skip
        self.quality = nn.Sequential(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(C, 1))
        self.threshold = pick([0.3, 2.0])

    def inputs(self):
        return [(noise(1, 3, 8, 8), ())]

    def forward(self, image):
        fine = F.relu(self.stem(image))
        levels = [fine, F.max_pool2d(fine, 2)]
        corners = paddle.concat([self.boxes(level).transpose([0, 2, 3, 1]).reshape([1, -1, 4]) for level in levels], 1)
        boxes = F.sigmoid(corners) * 3 + paddle.to_tensor([0.0, 0.0, 4.0, 4.0])
        scores = F.sigmoid(paddle.concat([self.scores(level).flatten(2) for level in levels], 2))
        found, _, count = _C_ops.multiclass_nms3(boxes, scores, None, self.threshold, 10, 4, 0.5, False, 1.0, -1)
        regions = paddle.vision.ops.roi_align(fine, found[:, 2:], count, 2, 0.5)
        rows = paddle.concat([found[:, :2], (found[:, 2:] / 2).clip(0, 3), self.quality(regions)], 1)
        return rows, self.mask(regions), found[:, 1].sum()


class Quantised(Block):
    """As quantisation-aware training leaves a layer: its input and its weights pass through a quantiser each."""

    def __init__(self):
        super().__init__()
        quanter = FakeQuanterWithAbsMaxObserver(moving_rate=0.9)
        model = QAT(QuantConfig(activation=quanter, weight=quanter)).quantize(nn.Sequential(nn.Linear(C, C)))
        model(paddle.to_tensor(noise(8, C)))  # It learns the scales.
        self.linear = model

    def forward(self, x):
        return F.relu(self.linear(x))


class StyleLayer(Block):
    """StyleGAN2's: an equalised linear layer gives the style, which modulates the weights of a convolution."""

    def __init__(self):
        super().__init__()
        self.weight, self.bias = self.create_parameter([C, 4]), self.create_parameter([4])
        self.filters = self.create_parameter([1, 4, 4, 3, 3])

    def inputs(self):
        return [(noise(1, C), ()), (noise(1, 4, 6, 6), ())]

    def forward(self, latent, image):
        style = F.leaky_relu(latent @ (self.weight / math.sqrt(C)) + (self.bias * 0.5).reshape([1, 4]), 0.2)
        filters = self.filters * (style.reshape([1, 1, 4, 1, 1]) + 1)
        filters = filters * paddle.rsqrt(filters.pow(2).sum([2, 3, 4], keepdim=True) + 1e-8)
        return F.leaky_relu(F.conv2d(image, filters.reshape([4, 4, 3, 3]), padding=1), 0.2)


class Scalars(Block):
    """Tensors of no axes, of one element and of integers, as in schedules, length penalties and position ids."""

    def __init__(self):
        super().__init__()
        self.linear, self.positions = nn.Linear(C, C), nn.Embedding(16, C)
        self.temperature = self.create_parameter(pick([[], [1]]), default_initializer=nn.initializer.Constant(0.7))

    def forward(self, x):
        length = paddle.shape(x)[1]
        ids = (paddle.arange(length) * 2 - 1).clip(0, 15)
        penalty = ((length.cast("float32") + 5) / 6) ** 0.6
        buffer = paddle.zeros([2], "float32")
        buffer[x.mean().reshape([1]).greater_than(paddle.zeros([1])).cast("int64")] = 1.0
        y = self.linear(x + self.positions(ids)) / self.temperature.exp() * penalty
        return y * buffer[0] + y.mean(), (x.sum() * paddle.to_tensor(0.5)).reshape([1]), ids.sum() + length


class StoredTables(Block):
    """What the predictor folds: positions that are resized, learnt queries, and the mask of a video's windows."""

    def __init__(self):
        super().__init__()
        self.positions, self.queries = self.create_parameter([1, C, 4, 4]), self.create_parameter([6, C])
        self.mask, self.linear = self.create_parameter([2, 4, 12]), nn.Linear(C, C)
        self.mode = pick(["nearest", "bilinear"])

    def forward(self, x):
        positions = F.interpolate(self.positions, [2, 3], mode=self.mode).flatten(2).transpose([0, -1, -2])
        mask = self.mask.reshape([1, 2, 1, 2, 2, 3, 4, 1]).transpose([0, 1, 3, 5, 2, 4, 6, 7]).reshape([6, C])
        return F.log_softmax((x + positions + self.linear(self.queries) + mask) * 40)


class Context(Block):
    """A face detector's branches that build on each other, then pix2pix's norm, which goes by the batch."""

    def __init__(self):
        super().__init__()
        self.near, self.far = nn.Conv2D(4, 4, 3, padding=1), nn.Conv2D(4, 4, 3, padding=1)
        self.norm = nn.BatchNorm(8, trainable_statistics=True)

    def inputs(self):
        return [(noise(2, 4, 6, 6), pick([(), (0, 2, 3)]))]

    def forward(self, x):
        near = self.near(x)
        return self.norm(F.relu(paddle.concat([near, self.far(near)], 1)))


class Vocoder(Block):
    """Paddle misdeclares the length after the first layer."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv1DTranspose(4, 4, 6, 3, 2, 1), nn.Pad1D(1, "reflect"), nn.Conv1D(4, 4, 3))

    def inputs(self):
        return [(noise(2, 4, 7), (0, 2))]

    def forward(self, x):
        return self.layers(x)


class Strips(Block):
    """A decoder's image, gated by its rows and its columns as in coordinate attention, and then given a global context."""

    def __init__(self):
        super().__init__()
        self.up = nn.Conv2DTranspose(4, 4, 3, padding=1)
        self.gate, self.near, self.whole = (nn.Conv2D(4, 4, 1) for _ in range(3))
        self.norm = nn.BatchNorm2D(4, weight_attr=nn.initializer.Constant(2))

    def inputs(self):
        return [(noise(2, 4, 5, 6), pick([(), (0, 2, 3)]))]

    def forward(self, x):
        x = self.up(x)
        x = x * F.sigmoid(self.gate(x.mean(2, keepdim=True))) * self.norm(self.gate(x.mean(3, keepdim=True)))
        return self.near(x) + self.whole(F.adaptive_avg_pool2d(x, 1)), self.near(x.mean(0, keepdim=True)) + x


class Frames(Block):
    """A video's attention over as many frames as it has heads, then the Mish of a diffusion model's time embedding."""

    def __init__(self):
        super().__init__()
        self.qkv, self.first, self.second = nn.Linear(C, 48), nn.Linear(16, 8, bias_attr=False), nn.Linear(8, 8)

    def inputs(self):
        return [(noise(2, 4, C), ())]

    def forward(self, x):
        q, k, v = (self.qkv(x).reshape([2, 4, 3, 4, 4]).transpose([2, 0, 3, 1, 4])[part] for part in range(3))
        tokens = (F.softmax(q @ k.transpose([0, 1, 3, 2])) @ v).transpose([0, 2, 1, 3]).flatten(2)
        return tokens, self.second(F.mish(self.first(tokens.mean(1))))


BLOCKS = [MaskedAttention, CachedRotaryDecoder, Experts, Windows, VideoPatches, DeformableAttention, DetectionHead, Quantised, StyleLayer, Scalars, StoredTables, Context, Vocoder, Strips, Frames]  # fmt: skip


def save(seed, root):
    rng.seed(seed)
    np.random.seed(seed)
    paddle.seed(seed)
    paddle.disable_static()
    block = BLOCKS[seed % len(BLOCKS)]()
    block.eval()
    inputs = block.inputs()
    specs = [
        paddle.static.InputSpec([-1 if axis in free else size for axis, size in enumerate(x.shape)], x.dtype, f"x{i}")
        for i, (x, free) in enumerate(inputs)
    ]
    prefix = str(root / f"{type(block).__name__}_{seed}" / "inference")
    paddle.jit.save(paddle.jit.to_static(block, input_spec=specs, full_graph=True), prefix)
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    feed = {f"x{i}": x for i, (x, _) in enumerate(inputs)}
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(prefix, executor)
        outputs = [np.array(output) for output in executor.run(program, feed, fetches, return_numpy=False)]
    arrays = {f"in_{name}": x for name, x in feed.items()} | {f"out_{i}": y for i, y in enumerate(outputs)}
    np.savez(Path(prefix).with_name("io.npz"), **arrays)


def main(folder, first, count):
    for seed in range(int(first), int(first) + int(count)):
        save(seed, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
