"""Runs in Paddle's interpreter. Usage: save_proof_cases.py FOLDER

Saves small models that are hard to prove, or impossible.
"""

import sys

import paddle
from paddle import nn
from paddle.static import data


def floats(*shape):
    return data("x", shape or [-1, 6], "float32")


def constant():
    return nn.Linear(6, 3)(floats() * 0)


def not_finite():
    return paddle.log(-nn.Linear(6, 3)(floats()).abs() - 1)


def random():
    return nn.Linear(6, 3)(floats()) + paddle.randn([3])


def takes_one_width():
    return nn.Linear(77, 3)(floats(1, -1).reshape([1, 77]))


def takes_only_real_inputs():
    return paddle.gather(nn.Linear(6, 3)(floats(2, 6)), (data("row", [1]) - 1000).cast("int64").abs())


def embedding():
    return nn.Linear(4, 3)(nn.Embedding(5, 4)(data("ids", [-1, -1], "int64")))


def logarithm():
    return nn.Linear(6, 3)(floats().log())


def halved_and_doubled():
    x = nn.Conv2D(3, 4, 3, padding=1)(floats(-1, 3, -1, -1))
    return x + nn.Conv2DTranspose(4, 4, 2, stride=2)(nn.MaxPool2D(2)(x))


def large_sums():
    """Values of some thousands cancel, so those near zero are off by more than the tolerance in another kernel."""
    return nn.Conv2D(64, 64, 3)(floats(1, 64, 24, 24) * 1000)


def counting_loop():
    def step(count, x):
        return paddle.increment(count), x.sin()

    start = paddle.full([1], 0.0), nn.Linear(6, 6)(floats(2, 6))
    return paddle.static.nn.while_loop(lambda count, _: count < 3, step, list(start))[1]


def repeats():
    return nn.Linear(6, 6)(floats(2, 6)).repeat_interleave(2, axis=0).sum(0)


def boxes():
    return paddle.vision.ops.roi_align(floats(2, 2, 8, 8), data("boxes", [3, 4]), data("counts", [2], "int32"), 2)


def counted_boxes():
    """Paddle trusts the count, so a larger one makes it write far past the boxes."""
    return paddle.vision.ops.roi_align(floats(1, 2, 8, 8), data("boxes", [3, 4]), paddle.full([1], 3, "int32"), 2)


def lost_epsilon():
    """The predictor drops the addend, which shows only where the product is zero."""
    return paddle.log(paddle.matmul(floats(2, 5, 6).abs(), paddle.create_parameter([6, 8], "float32").abs()) + 1e-6)


def dynamic_batch():
    """The predictor takes the two batches for equal."""
    return paddle.matmul(floats(-1, 5, 6), paddle.create_parameter([6, 8], "float32")) + data("y", [-1, 5, 8])


def cached_attention():
    """The mask is as long as the cache and the new tokens together."""
    tokens = nn.Linear(6, 6)(floats(1, -1, 6))
    keys = paddle.concat([data("cache", [1, -1, 6]), tokens], axis=1)
    return (paddle.matmul(tokens, keys, transpose_y=True) + data("mask", [1, 1, -1])).tanh()


def graph():
    edges, nodes = data("edges", [-1, 2], "int64"), data("nodes", [1], "int64")
    features = nn.Linear(6, 6)(floats())
    return paddle.geometric.send_u_recv(features, edges[:, 0], edges[:, 1], out_size=nodes) + features


def hardly_varies():
    """As a detector's map does on noise: two values in a thousand move."""
    return paddle.concat([nn.Linear(6, 2)(floats(1, 6)), paddle.zeros([1, 1022])], axis=1)


CASES = (
    constant, not_finite, random, takes_one_width, takes_only_real_inputs, embedding, logarithm,
    halved_and_doubled, large_sums, counting_loop, repeats, boxes, counted_boxes, lost_epsilon, dynamic_batch,
    cached_attention, graph, hardly_varies,
)  # fmt: skip


def main(folder):
    paddle.enable_static()
    paddle.seed(1)
    executor = paddle.static.Executor(paddle.CPUPlace())
    for case in CASES:
        program, startup = paddle.static.Program(), paddle.static.Program()
        with paddle.static.program_guard(program, startup):
            output = case()
        inputs = [op.result(0) for op in program.global_block().ops if op.name() == "pd_op.data"]
        executor.run(startup)
        paddle.static.save_inference_model(
            f"{folder}/{case.__name__}/inference", inputs, [output], executor, program=program
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
