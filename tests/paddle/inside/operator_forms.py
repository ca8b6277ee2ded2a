"""Runs in Paddle's interpreter. For each operator, a function that applies it in a form drawn at random."""

from functools import partial

import numpy as np
import paddle as P  # noqa: N812
import paddle.nn.functional as F  # noqa: N812 - Paddle's own habit
from drawn_operands import (
    any_shape,
    axis_of,
    case,
    computed,
    fed,
    image,
    indices,
    layout,
    maybe,
    padding,
    pick,
    positive,
    rng,
    tensor,
    unit,
    weight,
    x,
)


def unary(function, operand=tensor):
    return lambda: function(operand())


def binary(function, right=x):
    def form():
        shape = any_shape()
        other = tuple(pick([size, 1]) for size in shape[rng.randint(0, len(shape)) :])
        return function(*pick([(shape, other), (other, shape), (shape, shape)]))

    return form if right is None else binary(lambda a, b: function(x(*a), right(*b)), None)


def reduction(function):
    def form():
        t = tensor(pick([0, 1, 2, 2]))
        axes = [None] if t.ndim == 0 else [None, axis_of(t), axis_of(t), sorted({0, t.ndim - 1})]
        return function(t, axis=pick(axes), keepdim=maybe())

    return form


def along_axis(function):
    return lambda: function(t := tensor(1), axis=axis_of(t))


def convolution(rank):
    last, groups, kernel = rng.random() < 0.25, pick([1, 1, 2, 4]), [pick([1, 2, 3]) for _ in range(rank)]
    options = {"stride": pick([1, 2]), "padding": padding(rank), "dilation": pick([1, 1, 2]), "groups": groups}
    function = getattr(F, f"conv{rank}d")
    return function(
        image(rank, last), weight(pick([4, 8]), 4 // groups, *kernel), data_format=layout(rank, last), **options
    )


def transposed_convolution(rank):
    last, groups, kernel = rng.random() < 0.25, pick([1, 1, 2, 4]), [pick([2, 3, 4]) for _ in range(rank)]
    stride, t = pick([1, 2, 2, 3]), image(rank, last)
    options = {"stride": stride, "padding": padding(rank, 1), "dilation": pick([1, 1, 2]), "groups": groups}
    if rng.random() < 0.15:
        sizes = case["feed"]["x0"].shape[1:-1] if last else case["feed"]["x0"].shape[2:]
        options |= {
            "padding": 0,
            "dilation": 1,
            "output_size": [(n - 1) * stride + k + stride - 1 for n, k in zip(sizes, kernel, strict=True)],
        }
    elif maybe():
        options["output_padding"] = stride - 1
    function = getattr(F, f"conv{rank}d_transpose")
    return function(t, weight(4, pick([1, 2]), *kernel), data_format=layout(rank, last), **options)


def pooling(kind, rank):
    last = rank > 1 and rng.random() < 0.25
    options = {"data_format": layout(rank, last)} if last else {}
    options |= {"exclusive": maybe()} if kind == "avg" else {"return_mask": rng.random() < 0.25}
    return getattr(F, f"{kind}_pool{rank}d")(
        image(rank, last), pick([2, 3, 3]), pick([1, 2, 3]), padding(rank, 1), ceil_mode=maybe(), **options
    )


def adaptive(kind, rank):
    last = kind == "avg" and rank > 1 and rng.random() < 0.25
    options = (
        {"data_format": layout(rank, last)} if last else {"return_mask": rng.random() < 0.2} if kind == "max" else {}
    )
    sizes = pick([[1] * rank, [pick([1, 2, 3, 4]) for _ in range(rank)]])
    return getattr(F, f"adaptive_{kind}_pool{rank}d")(image(rank, last), sizes[0] if rank == 1 else sizes, **options)


def interpolation(mode, rank):
    last = rng.random() < 0.2
    sizes = [pick([1, 3, 4, 7, 10, 12, 15, 23]) for _ in range(rank)]
    how = pick(
        [
            lambda: {"scale_factor": pick([2, 2, 3, 4, 0.5, 1.5, 0.75])},
            lambda: {"scale_factor": [pick([1, 2, 0.5, 2.5]) for _ in range(rank)]},
            lambda: {"scale_factor": fed(np.array([2.0], "float32"))},
            lambda: {"size": sizes},
            lambda: {"size": fed(np.array(sizes, "int32"))},
            lambda: {"size": [fed(np.array(size, "int32")) for size in sizes]},
        ]
    )()
    corners = {} if mode == "nearest" else {"align_corners": maybe(), "align_mode": pick([0, 1])}
    return F.interpolate(
        image(rank, last), mode=mode, data_format=layout(rank, last).replace("L", "W"), **how, **corners
    )


def shrunk_to_one():
    rank, last = pick([1, 3]), rng.random() < 0.2
    sizes = rng.sample([1, *(pick([1, 3, 12]) for _ in range(rank - 1))], rank)
    how = pick(
        [
            lambda: {"scale_factor": [0.21875 if size == 1 else pick([1, 2, 0.5]) for size in sizes]},
            lambda: {"size": sizes},
            lambda: {"size": fed(np.array(sizes, "int32"))},
            lambda: {"size": [fed(np.array(size, "int32")) for size in sizes]},
        ]
    )()
    mode = "linear" if rank == 1 else "trilinear"
    return F.interpolate(image(rank, last), mode=mode, data_format=layout(rank, last).replace("L", "W"), **how)


def channels_last():
    rank = pick([1, 2, 3])
    t, last = image(rank, True), layout(rank, True)
    mode = ["linear", "bicubic", "trilinear"][rank - 1]
    ways = [
        lambda: F.interpolate(t, size=[3] * rank, mode=mode, data_format=last.replace("L", "W")),
        lambda: F.group_norm(t, 2, weight=weight(4), bias=weight(4), data_format=last),
        lambda: F.prelu(t, weight(4), data_format=last),
        lambda: getattr(F, f"conv{rank}d_transpose")(t, weight(4, 3, *[2] * rank), data_format=last),
    ]
    return pick(ways + [lambda: P._C_ops.affine_channel(t, weight(4), weight(4), last)] * (rank == 2))()


def pointwise():
    return F.conv2d(image(), weight(3, 4, 1, 1), stride=pick([2, [1, 2], 3]), padding=padding(2))


def smaller_first():
    name = pick(["add", "subtract", "multiply", "maximum", "fmin", "heaviside", "copysign", "less_than"])
    return getattr(P, name)(x(*pick([(), (1,), (4,)]), free=()), x(2, 3, 4))


def pad():
    rank, last = pick([1, 2, 3]), rng.random() < 0.3
    amounts = computed([rng.randint(0, 3) for _ in range(2 * rank)])
    mode = pick(["constant", "reflect", "replicate", "circular"])
    return F.pad(image(rank, last), amounts, mode, pick([0.0, 1.5]), layout(rank, last))


def subscript(t):
    def bound(size):
        return pick([None, rng.randint(-size, size - 1), 100])

    def one(size):
        return pick(
            [
                lambda: slice(None),
                lambda: rng.randint(-size, size - 1),
                lambda: slice(computed(rng.randint(0, 1), "int64"), pick([None, -1, size, 100])),
                lambda: slice(bound(size), bound(size), pick([2, -1, -2])),
                lambda: slice(None, None, pick([2, -1])),
            ]
        )()

    return tuple(one(size) for size in case["feed"]["x0"].shape[: rng.randint(1, t.ndim)])


def set_value():
    t = tensor(1)
    place = subscript(t)
    return P.static.setitem(t.clone(), place, pick([lambda: 2, lambda: t[place] + t[place], lambda: x()])())


def normalised(kind):
    rank, last = pick([1, 2, 3]), kind != "instance" and rng.random() < 0.3
    t, epsilon = image(rank, last), pick([1e-5, 1e-3, 0.1])
    affine = {"weight": weight(4), "bias": weight(4)} if rng.random() < 0.7 else {}
    if kind == "batch":
        return F.batch_norm(t, weight(4), weight(4, low=0.5), epsilon=epsilon, data_format=layout(rank, last), **affine)
    if kind == "group":
        return F.group_norm(t, pick([1, 2, 4]), epsilon, data_format=layout(rank, last), **affine)
    return F.instance_norm(t, eps=epsilon, **affine)


def layer_norm():
    shape = pick([[5], [4, 5]])
    scale, bias = (weight(int(np.prod(shape))) if rng.random() < 0.7 else None for _ in range(2))
    return P._C_ops.layer_norm(
        t := x(*pick([(2,), (2, 3)]), *shape), scale, bias, pick([1e-5, 0.1]), t.ndim - len(shape)
    )


def matmul():
    left, right = (pick([(4,), (4, 4), (2, 4, 4), (3, 1, 4, 4)]) for _ in range(2))
    return P.matmul(x(*left, free=()), x(*right, free=()), maybe(), maybe())


def recurrent(layer):
    network = layer(4, 3, pick([1, 2]), pick(["forward", "bidirect"]))
    network.eval()
    lengths = fed(np.array([5, 3], "int64")) if rng.random() < 0.25 else None
    out, state = network(x(2, 5, 4, free=(0, 1)), sequence_length=lengths)
    return pick([out, [out, *P.utils.flatten(state)]])


def branch():
    t, w = x(2, 4), weight(4, 4)
    bodies = [lambda: t, lambda: t @ w, lambda: t * 2, lambda: P.ones([2, 4], t.dtype), lambda: P.concat([t, t])]
    bodies.append(lambda: P.static.nn.cond(t.max() > 2, lambda: t + w[0], lambda: -t))
    return P.static.nn.cond(t.sum() > 0, pick(bodies), pick(bodies))


def part_of_a_list():
    t = x(2, 4) @ weight(4, 4)
    part = pick([lambda: P.split(t, 2, 1)[0], lambda: P.unbind(t, 1)[1], lambda: P.meshgrid(t[0], t[1])[0]])
    return P.static.nn.cond(t.sum() > 0, lambda: part().sum(), t.mean)


def loop():
    t, w, counter = x(2, 4), weight(4, 4), pick([[], [1]])
    step = pick(
        [
            lambda i, a, b: [i + 1, P.tanh(a @ w), b],
            lambda i, a, b: [i + 1, b, a + b],
            lambda i, a, b: [i + 1, b, a],
            lambda i, a, b: [i + 1, a + t[i % 2], a * b],
            lambda i, a, b: [P.increment(i), a * 0.5, a],
            lambda i, a, b: [i + 1, P.concat([a, t]), b + t],
            lambda i, a, b: [i + 1, P.static.nn.cond(i > 0, lambda: a @ w, lambda: a - t), b],
            lambda i, a, b: [
                i + 1,
                P.static.nn.while_loop(lambda j, c: j < 2, lambda j, c: [j + 1, c + b], [P.zeros([1], "int64"), a])[1],
                b,
            ],
        ]
    )
    count = fed(np.full(counter, pick([0, 1, 3, 3]), "int64"))
    results = P.static.nn.while_loop(lambda i, a, b: i < count, step, [P.zeros(counter, "int64"), t, pick([t, t + 1])])
    return pick([results, results[1]])


def unrolled_cells():
    """Paddle writes such a layer as loops over tensor arrays."""
    cell = pick([P.nn.LSTMCell, P.nn.GRUCell, P.nn.SimpleRNNCell])
    outputs, _ = P.nn.BiRNN(cell(4, 3), cell(4, 3))(x(2, pick([3, 23]), 4))
    return outputs


def boxes(*shape):
    corners = np.random.uniform(0, 4, (*shape, 2))
    sides = np.random.uniform(1, 4, (*shape, 2))
    return fed(np.concatenate([corners, corners + sides], -1).astype("float32"), range(len(shape)))


def roi_align():
    batch = pick([1, 2])
    counts = fed(np.array(pick([[2, 2], [0, 4], [3, 1]]) if batch > 1 else [4], "int32"))
    return P.vision.ops.roi_align(x(batch, 3, 9, 9), boxes(4), counts, 2, pick([1.0, 0.5]), pick([-1, 2]), maybe())


def suppression(operator):
    settings = {
        "score_threshold": pick([0.3, 0.6, 0.3, 2.0]),
        "nms_top_k": pick([-1, 3, 10]),
        "keep_top_k": pick([-1, 5]),
        "normalized": maybe(),
        "background_label": pick([-1, 0, 2]),
    }
    batch = pick([1, 2])
    inputs = boxes(batch, 8), x(batch, 3, 8, low=0, high=1, free=(0, 2))
    if operator == "matrix":
        return list(P.vision.ops.matrix_nms(*inputs, post_threshold=0.1, use_gaussian=maybe(), **settings)[:2])
    score, top, keep, is_normalised, background = settings.values()
    return P._C_ops.multiclass_nms3(*inputs, None, score, top, keep, 0.4, is_normalised, 1.0, background)[::2]


PLAIN = "abs asinh atan ceil cos cosh erf exp expm1 floor isfinite isinf isnan logical_not bitwise_not neg numel ones_like shape sign sin sinh square stanh tanh trunc"
ACTIVATIONS = "celu gelu hardshrink hardsigmoid hardswish hardtanh log_sigmoid mish relu relu6 selu sigmoid silu softshrink softsign swish tanhshrink"
PAIRS = "add subtract multiply maximum minimum fmax fmin atan2 heaviside copysign equal not_equal less_than less_equal greater_than greater_equal logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor"


def from_the_end():
    t, last = x(3, 4), fed(np.array([-1, 0, -3]))
    column = last.unsqueeze(1)
    return P.gather(t, last, -1), P.index_select(t, last), P.gather_nd(t, column), P.take_along_axis(t, column, 1)


def large_integers():
    ids = fed(np.array([123456789, -16777217, 29999]))
    return pick([(ids // 10, ids % 1000, ids * 3 + 7), ids < ids + 1, ids[1:].prod()])


def cuts_of_one_batch():
    t = x(4, 8)
    return t[-3:, 1:-1:2], t[-1], t[..., -1], t[1, 2]


def einsum():
    equation = pick(
        [
            "bij,bjk->bik",
            "bij,bkj->bki",
            "bij,bjk->b",
            "i,j->ij",
            "ibnd,jbnd->bnij",
            "...ij,...jk->...ik",
            "ij,jk,kl->il",
            "bhid,hdk->bik",
            "ijk->ki",
            "bi,bi->b",
            "i,i->",
            "ij,kj",
            "abc,cde->abde",
        ]
    )
    sizes = {letter: rng.randint(2, 4) for letter in sorted(equation)}
    terms = equation.partition("->")[0].replace("...", ".").split(",")
    return P.einsum(equation, *(x(*map(sizes.get, term), free=(0, 1)) for term in terms))


def index_put():
    t = x(3, 4, 2)
    places, values = pick(
        [
            lambda: ((indices(3, 5, dtype="int64"), indices(4, 5, dtype="int64") - 2), x(*pick([(5, 2), (2,), (1,)]))),
            lambda: ((indices(3, 2, 1, dtype="int64"), indices(4, 1, 3, dtype="int64")), x(2, 3, 2)),
            lambda: ((indices(3, 2),), x(2, 4, 2)),
            lambda: ((t > 0,), x(1, free=())),
        ]
    )()
    return P.index_put(t, places, values, maybe())


def on_a_graph():
    nodes, edges, how = x(5, 2, 3), (indices(5, 7, dtype="int64"), indices(4, 7, dtype="int64")), pick(POOLS)
    return pick(
        [
            lambda: P.geometric.send_u_recv(nodes, *edges, how, pick([None, 6])),
            lambda: P.geometric.send_ue_recv(nodes, x(7, 2, 1), *edges, pick(["add", "mul"]), how),
            lambda: P.geometric.send_uv(nodes, x(5, 2, 3), *edges, pick(["add", "mul"])),
            lambda: getattr(P.geometric, f"segment_{how}")(nodes, fed(np.array([0, 0, 2, 2, 3]), (0,))),
        ]
    )()


def quantiser():
    t, bits, rounding = x(3, 4, 5), pick([4, 8]), pick([0, 1])
    scale = weight(1, low=1)
    return pick(
        [
            lambda: P._C_ops.fake_quantize_dequantize_abs_max(t, bits, rounding),
            lambda: P._C_ops.fake_channel_wise_quantize_dequantize_abs_max(t, bits, rounding, pick([0, 1])),
            lambda: P._C_ops.fake_quantize_dequantize_moving_average_abs_max(
                t, scale, None, None, 0.9, bits, True, rounding
            ),
        ]
    )()[0]


def by_distinct_ids():
    """Paddle declares all that `unique` gives as float32."""
    ids, places = P.unique(indices(5, 9, dtype="int64"), return_inverse=True)
    return P.gather(P.gather(x(5, 3), ids), places)


def counted_by_a_size():
    """A size is an int64."""
    t = x(pick([3, 6]), 4)
    count = P.shape(t)[0]
    return pick(
        [
            lambda: P.linspace(-1, 1, count),
            lambda: P.topk(t, count, 0)[0],
            lambda: P.nn.functional.one_hot(indices(3, 2), count),
            lambda: P.eye(count),
            lambda: P.vision.ops.distribute_fpn_proposals(t.cumsum(1).abs() * 50, 2, 3, 2, 100, rois_num=count[None])[
                1
            ],
            lambda: P.stack([count // 2, count % 2, count]),
            lambda: P.vision.ops.roi_align(x(1, 2, 9, 9), abs(t).cumsum(1), count[None], 2),
            lambda: P.nn.functional.sequence_mask(indices(3, 2), count),
            lambda: P.repeat_interleave(t, count.expand([count]), 0),
            lambda: P.roll(t, count[None] - 1, 1),
        ]
    )()


def residual_across_a_branch():
    t = fed(np.random.uniform(-1, 1, (2, 5, 8)).astype("float32"), (0, 1), always=True) @ weight(8, 8)
    normalised, count = F.layer_norm(t, [8]), P.shape(t)[1]
    mask = P.static.nn.cond(count > 1, lambda: P.full([count, count], -1e4).triu(1)[None], lambda: P.zeros([1, 1, 1]))
    return t + F.softmax(normalised @ weight(8, 8) @ normalised.transpose([0, 2, 1]) + mask) @ normalised @ weight(8, 8)


POOLS = ("sum", "mean", "max", "min")
FORMS = {
    **{form.__name__: form for form in (einsum, index_put, part_of_a_list, on_a_graph, quantiser, by_distinct_ids, counted_by_a_size)},
    **{f"integer_{name}": partial(lambda name: getattr(P, name)(x(2, 3, dtype="int64") * pick([1, 1000]), indices(pick([2, 999]), 3, dtype="int64") - pick([0, 0, 9])), name) for name in ("bitwise_and", "bitwise_or", "bitwise_xor")},
    "after_output_padding": lambda: F.conv2d(F.conv2d_transpose(image(), weight(4, 2, 3, 3), stride=3, output_padding=pick([1, 2])), weight(2, 2, 3, 3)).flatten(2),
    "broadcast_tensors": lambda: P.broadcast_tensors([x(2, 1, 4), x(3, 1), x(4)]),
    "diag": lambda: P.diag(x(*pick([(3,), (3, 5), (4, 3)])), pick([0, 1, -2]), pick([0, 2])),
    "frame": lambda: P.signal.frame(x(*pick([(9,), (8, 9)])), 4, pick([1, 3]), pick([0, -1])),
    "index_add": lambda: P.index_add(x(3, 3), indices(3, 3), pick([0, 1]), x(3, 3)),
    "inverse": lambda: P.inverse(x(*pick([(), (2,)]), 4, 4, free=(), low=-1, high=1) + P.eye(4, dtype=case["dtype"]).flip(0) * 4),
    "prior_box": lambda: list(P.vision.ops.prior_box(x(1, 2, 3, 4), x(1, 3, 24, 32), [4.0, 8.0], pick([None, [9.0, 12.0]]), pick([[1.0], [2.0, 3.0]]), flip=maybe(), clip=maybe(), min_max_aspect_ratios_order=maybe())),
    "swiglu": lambda: P.incubate.nn.functional.swiglu(x(2, 6), pick([lambda: None, lambda: x(2, 6)])()),
    **{name: unary(getattr(P, name)) for name in PLAIN.split()},
    **{name: unary(getattr(F, name)) for name in ACTIVATIONS.split()},
    **{name: unary(getattr(P, name), positive) for name in ("log", "log2", "log10", "log1p", "sqrt", "rsqrt", "reciprocal")},
    **{name: unary(getattr(P, name), unit) for name in ("asin", "acos", "atanh", "tan")},
    **{name: binary(getattr(P, name)) for name in PAIRS.split()},
    **{name: binary(getattr(P, name), partial(x, low=0.5)) for name in ("divide", "floor_divide", "remainder")},
    **{name: reduction(getattr(P, name)) for name in ("sum", "mean", "max", "min", "amax", "prod", "logsumexp", "all", "any", "argmax", "argmin", "var")},
    **{name: along_axis(getattr(P, name)) for name in ("cumsum", "flip", "argsort", "sort", "unbind", "unstack")},
    **{name: along_axis(getattr(F, name)) for name in ("softmax", "log_softmax", "normalize")},
    **{f"conv{rank}d": partial(convolution, rank) for rank in (1, 2, 3)},
    **{f"conv{rank}d_transpose": partial(transposed_convolution, rank) for rank in (1, 2, 3)},
    **{f"{kind}_pool{rank}d": partial(pooling, kind, rank) for kind in ("avg", "max") for rank in (1, 2, 3)},
    **{f"adaptive_{kind}{rank}d": partial(adaptive, kind, rank) for kind in ("avg", "max") for rank in (1, 2, 3)},
    **{f"{mode}{rank}d": partial(interpolation, mode, rank) for mode, rank in (("nearest", 2), ("nearest", 3), ("linear", 1), ("bilinear", 2), ("bicubic", 2), ("trilinear", 3))},
    **{f"{kind}_norm": partial(normalised, kind) for kind in ("batch", "group", "instance")},
    **{layer.__name__.lower(): partial(recurrent, layer) for layer in (P.nn.LSTM, P.nn.GRU, P.nn.SimpleRNN)},
    **{f"{kind}_nms": partial(suppression, kind) for kind in ("matrix", "multiclass")},
    **{form.__name__: form for form in (shrunk_to_one, channels_last, pointwise, smaller_first, pad, set_value, layer_norm, matmul, branch, loop, unrolled_cells, roi_align)},
    **{form.__name__: form for form in (residual_across_a_branch, from_the_end, large_integers, cuts_of_one_batch)},
    "cumsum_of_a_part": lambda: P.split(x(2, 6), 2, 1)[1].cumsum(1),
    "repeat_the_last_axis": lambda: P.repeat_interleave(tensor(1), 2, -1),
    "acosh": lambda: P.acosh(positive() + 1),
    "addmm": lambda: P.addmm(x(3, 2), x(3, 4), x(4, 2, free=()), 0.5, 2.0),
    "arange": lambda: P.arange(computed(1), computed(pick([7, -7])), pick([2, -2]), case["dtype"]),
    "bmm": lambda: P.bmm(x(2, 3, 4), x(2, 4, 5)),
    "box_coder": lambda: P.vision.ops.box_coder(boxes(5), pick([None, [0.1, 0.1, 0.2, 0.2]]), x(5, 5, 4, low=-1, high=1), "decode_center_size", maybe(), pick([0, 1])),
    "cast": lambda: P.cast(tensor(low=0, high=5), pick(["float32", "int32", "int64", "bool", "uint8"])),
    "channel_shuffle": lambda: F.channel_shuffle(image(2, last := maybe(), 6), pick([2, 3]), layout(2, last)),
    "clip": lambda: P.clip(tensor(), pick([None, computed(-1, case["dtype"])]), pick([None, computed(2, case["dtype"])])),
    "concat": lambda: P.concat([t := tensor(1), t + t][: pick([1, 2, 2])], computed(axis_of(t))),
    "cross_entropy": lambda: F.cross_entropy(x(4, 5) * pick([1, 40]), indices(5, 4, dtype="int64"), reduction=pick(["none", "mean"]), ignore_index=pick([-100, 1])),
    "deform_conv": lambda: P.vision.ops.deform_conv2d(x(2, 4, 6, 6), x(2, 18 * (groups := pick([1, 2])), 6, 6, low=-1, high=1), weight(4, 4, 3, 3), padding=1, deformable_groups=groups, mask=x(2, 9 * groups, 6, 6) if maybe() else None),
    "dist": lambda: P.dist(x(2, 3), x(2, 3), pick([0, 1, 2, 3, float("inf")])),
    "dot": lambda: P.dot(x(*(shape := pick([(4,), (2, 4)]))), x(*shape)),
    "dropout": lambda: F.dropout(tensor(), 0.3, training=False, mode=pick(["upscale_in_train", "downscale_in_infer"])),
    "elu": lambda: F.elu(tensor(), pick([1.0, 0.3])),
    "embedding": lambda: F.embedding(indices(5, *any_shape(1)[-2:]), weight(5, 3), pick([None, 0, 2])),
    "expand": lambda: P.expand(x(3, 1), pick([lambda: [2, -1, 4], lambda: [3, computed(4)], lambda: fed(np.array([2, 3, 4], "int32"))])()),
    "expand_as": lambda: P.expand_as(x(*pick([(), (4,), (3, 1)]), free=()), x(2, 3, 4)),
    "eye": lambda: P.eye(computed(3), pick([None, 4]), case["dtype"]),
    "flatten": lambda: P.flatten(t := tensor(), 0 if t.ndim < 2 else pick([0, 1, -2]), -1),
    "full": lambda: P.full(pick([list, lambda: [2, computed(3)]])(), computed(pick([1, 3]), case["dtype"]), case["dtype"]),
    "gather": lambda: P.gather(t := tensor(1), indices(2, *pick([(), (3,), (3, 1)])), computed(axis_of(t))),
    "gather_nd": lambda: P.gather_nd(x(3, 4, 5), indices(3, *pick([(), (2,), (2, 2)]), pick([1, 2, 3]))),
    "gelu_tanh": lambda: F.gelu(tensor(), approximate=True),
    "grid_sample": lambda: F.grid_sample(image(), x(2, 3, 4, 2, low=-1.3, high=1.3), pick(["bilinear", "nearest"]), pick(["zeros", "border", "reflection"]), maybe()),
    "index_sample": lambda: P.index_sample(x(2, 5), indices(5, 2, 3)),
    "index_select": lambda: P.index_select(t := tensor(1), indices(2, 3), axis_of(t)),
    "leaky_relu": lambda: F.leaky_relu(tensor(), pick([0.01, 0.3, 2.0, -0.5])),
    "lerp": lambda: P.lerp(x(2, 3), x(3), 0.3),
    "linspace": lambda: P.linspace(computed(1), 9, computed(pick([1, 5])), case["dtype"]),
    "logit": lambda: P.logit(tensor(low=0.01, high=0.99), pick([None, 0.2])),
    "lu": lambda: P.linalg.lu(x(*pick([(3, 4), (2, 3, 3)])), get_infos=True),
    "lp_pool": lambda: F.lp_pool2d(abs(image()), pick([2, 3]), 2, 2, pick([0, 1])),
    "masked_fill": lambda: P.masked_fill(x(2, 3), x(*pick([(2, 3), (3,)]), dtype="bool"), 2),
    "masked_select": lambda: P.masked_select(t := tensor(1), t > 0),
    "maxout": lambda: F.maxout(image(2, last := maybe()), 2, 3 if last else 1),
    "meshgrid": lambda: P.meshgrid(x(3), x(4)),
    "mv": lambda: P.mv(x(3, 4), x(4)),
    "nonzero": lambda: P.nonzero(tensor(1) > 0),
    "norm": lambda: P.linalg.vector_norm(t := tensor(1), pick([0, 1, 2, 3, float("inf"), -float("inf")]), pick([None, axis_of(t)]), maybe()),
    "one_hot": lambda: F.one_hot(indices(5, *any_shape()[-2:]), computed(5)),
    "pad_all_axes": lambda: F.pad(t := tensor(1), [rng.randint(0, 2) for _ in range(2 * t.ndim)], value=pick([0.0, 1.5])),
    "pixel_shuffle": lambda: F.pixel_shuffle(image(2, last := maybe(), 8), 2, layout(2, last)),
    "pixel_unshuffle": lambda: F.pixel_unshuffle(x(2, 4, 6, 8, free=(0, 2)), 2, pick(["NCHW", "NHWC"])),
    "pow": lambda: P.pow(positive(), pick([2, 3, 0.5, -1])),
    "pow_tensor": lambda: P.pow(x(2, 3, low=0.1), x(3, low=0.1)),
    "prelu": lambda: F.prelu(image(rank := pick([1, 2]), last := maybe()), weight(pick([1, 4])), layout(rank, last)),
    "put_along_axis": lambda: P.put_along_axis(x(3, 4), indices(3, *(shape := pick([(1, 4), (2, 4), (3, 2)]))), x(*shape), pick([0, 1]), pick(["assign", "add", "add", "mul"]), broadcast=maybe()),
    "repeat_interleave": lambda: P.repeat_interleave(t := tensor(1), 2, pick([None, axis_of(t)])),
    "reshape": lambda: P.reshape(x(2, 3, 4), pick([lambda: [0, -1], lambda: [-1], lambda: [computed(4), -1], lambda: fed(np.array([6, 4], "int32"))])()),
    "roll": lambda: P.roll(t := tensor(1), pick([1, -2, 7]), pick([None, axis_of(t)])),
    "round": lambda: P.round(fed(np.arange(-3, 3, 0.25).astype(case["dtype"])), pick([0, 0, 1])),
    "rrelu": lambda: F.rrelu(tensor(), training=False),
    "scale": lambda: P.scale(tensor(), computed(pick([2.0, 0.5]), "float32"), pick([0.0, 1.0]), maybe()),
    "scatter": lambda: P.scatter(x(4, 3), fed(np.array(pick([[2, 0], [1, 1]]))), x(2, 3), maybe()),
    "scatter_nd_add": lambda: P.scatter_nd_add(x(3, 4), indices(3, 5, 2), x(5)),
    "sequence_mask": lambda: F.sequence_mask(indices(5, 3), pick([None, computed(6)])),
    "slice": lambda: (t := tensor(1))[subscript(t)],
    "softplus": lambda: F.softplus(tensor(), pick([1, 2, 0.5]), pick([20, 2])),
    "split_batch": lambda: P.split(x(6, 3), pick([2, 3, [1, -1, 2]])),
    "sort_integers": lambda: P.sort(x(3, 5, dtype="int64"), descending=maybe()),
    "clip_integers": lambda: P.clip(x(3, 5, dtype="int64"), pick([-1.5, 1.5]), 4.5),
    "whole_norm": lambda: P.linalg.vector_norm(tensor(2), keepdim=True),
    "distinct_rows": lambda: P.unique(x(6, 2, dtype="int64"), return_index=maybe(), axis=pick([0, 1])),
    "split": lambda: P.split(x(2, 6, 6), pick([lambda: 2, lambda: [1, -1, 2], lambda: [computed(2), 4]])(), computed(pick([1, -1]))),
    "squeeze": lambda: P.squeeze(x(1, 3, 1, 2, free=(1,)), pick([None, 0, [0, -2], [0, 3]])),
    "stack": lambda: P.stack([t := tensor(), t + t], rng.randint(-t.ndim - 1, t.ndim)),
    "take_along_axis": lambda: P.take_along_axis(x(3, 4, free=()), indices(3, *pick([(3, 2), (1, 4), (2, 4)])), pick([0, 1, -1]), maybe()),
    "temporal_shift": lambda: F.temporal_shift(image(2, last := maybe(), 8), 2, data_format=layout(2, last)),
    "thresholded_relu": lambda: F.thresholded_relu(tensor(), 0.5, pick([0.0, 0.1])),
    "tile": lambda: P.tile(x(*pick([(), (3,), (2, 3)])), pick([lambda: [2], lambda: [2, 1, computed(2)], lambda: fed(np.array([2, 2], "int32"))])()),
    "topk": lambda: list(P.topk(t := tensor(1), computed(2), pick([None, axis_of(t)]), maybe())),
    "transpose": lambda: P.transpose(t := tensor(1), rng.sample(range(t.ndim), t.ndim)),
    "triangle": lambda: pick([P.tril, P.triu])(tensor(2), pick([0, 1, -1])),
    "unfold": lambda: F.unfold(image(), pick([2, 3]), pick([1, 2]), pick([0, 1]), pick([1, 2])),
    "affine_grid": lambda: F.affine_grid(x(2, 2, 3), [2, 3, pick([2, 5]), 4], maybe()),
    "fold": lambda: F.fold(x(2, 12, 9), pick([[6, 7], [7, 8]]), [2, 3], 2),
    "unique": lambda: P.unique(P.cast(indices(3, 6, 2), case["dtype"]), maybe(), maybe(), maybe(), pick([None, 0])),
    "unsqueeze": lambda: P.unsqueeze(tensor(1), pick([lambda: 0, lambda: -1, lambda: [0, 2], lambda: [-1, -1], lambda: [1, 0]])()),
    "viterbi": lambda: P.text.viterbi_decode(x(2, 5, tags := pick([2, 3]), free=(0, 1)), weight(tags, tags), fed(np.array([5, 3])), False),
    "where": lambda: P.where(x(2, 3, dtype="bool"), x(2, 3), x(*pick([(2, 3), (3,)]))),
    "yolo_box": lambda: list(P.vision.ops.yolo_box(x(2, 14, 3, 3), fed(np.full((2, 2), 96, "int32")), [10, 13, 16, 30], 2, 0.3, 32, maybe(), scale_x_y=pick([1.0, 1.05]))),
}  # fmt: skip
