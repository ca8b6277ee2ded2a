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


CASES = (
    constant, not_finite, random, takes_one_width, embedding, logarithm, halved_and_doubled, large_sums, counting_loop,
    repeats, boxes, counted_boxes,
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
