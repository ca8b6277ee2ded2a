"""Runs in Paddle's interpreter. Usage: compare_onnx.py record|export MODEL_FOLDER SCRATCH

`record` saves Paddle's output for a seeded input; `export` holds onnxruntime's output against it.
"""

import json
import sys
from pathlib import Path

import numpy as np


def record(model, scratch):
    import paddle

    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, (name,), fetches = paddle.static.load_inference_model(str(model / "inference"), executor)
    data = next(op for op in program.global_block().ops if op.name() == "pd_op.data")
    x = np.random.default_rng(1).normal(size=[abs(size) for size in data.result(0).shape]).astype("float32")
    np.savez(scratch / "io.npz", x=x, y=executor.run(program, feed={name: x}, fetch_list=fetches)[0])


def export(model, scratch):
    import onnxruntime
    import paddle2onnx

    # With an optimiser named, paddle2onnx would install packages by itself.
    files = model / "inference.json", model / "inference.pdiparams", scratch / "model.onnx"
    paddle2onnx.export(*map(str, files), optimize_tool=None)
    session, io = onnxruntime.InferenceSession(scratch / "model.onnx"), np.load(scratch / "io.npz")
    (y,) = session.run(None, {session.get_inputs()[0].name: io["x"]})
    assert y.shape == io["y"].shape
    (scratch / "error.json").write_text(json.dumps(float(np.abs(y - io["y"]).max())))


if __name__ == "__main__":
    {"record": record, "export": export}[sys.argv[1]](*map(Path, sys.argv[2:]))
