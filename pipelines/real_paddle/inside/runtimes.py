"""The ways to run a saved model on one core of a CPU. Each loads a program, and returns what serves one request."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
    Serve = Callable[[dict[str, Array]], list[Array]]

_SEED = 2024
_LEAST_OPSET = 9


def executor(program: Path, nudge: tuple[int, float] | None = None, weights: Sequence[str] = ()) -> Serve:
    """With `nudge`, a seed and a number of ulps, the inputs and these `weights` are moved as rounding might."""
    paddle = _seeded_paddle()
    paddle.enable_static()
    for check in ("check_feed_shape_type", "pir_check_feed_shape_type"):  # The predictor takes any size that fits.
        setattr(paddle.base.executor, check, lambda *_, **__: True)
    engine = paddle.static.Executor(paddle.CPUPlace())
    scope = paddle.static.Scope()
    with paddle.static.scope_guard(scope):
        loaded, names, fetches = paddle.static.load_inference_model(str(program.with_suffix("")), engine)
    moved = _nudger(*nudge) if nudge else np.asarray
    for weight in (scope.find_var(name).get_tensor() for name in weights):
        weight.set(moved(np.array(weight)), paddle.CPUPlace())

    def serve(feed: dict[str, Array]) -> list[Array]:
        arrays = {name: moved(feed[name]) for name in names if name in feed}  # Stored state is named too.
        # Paddle refuses to convert a result that carries LoD, so NumPy does.
        results = engine.run(loaded, arrays, fetches, scope=scope, return_numpy=False)
        return [np.array(result) for result in results]

    return serve


def predictor(program: Path, onednn: bool = True, without_passes: Sequence[str] = ()) -> Serve:
    inference = _seeded_paddle().inference
    config = inference.Config(str(program), _weights(program))
    config.disable_gpu()
    config.disable_glog_info()
    if not onednn:
        config.disable_mkldnn()
    for name in without_passes:
        config.delete_pass(name)
    engine = inference.create_predictor(config)

    def serve(feed: dict[str, Array]) -> list[Array]:
        for name in engine.get_input_names():
            engine.get_input_handle(name).copy_from_cpu(feed[name])
        engine.run()
        return [engine.get_output_handle(name).copy_to_cpu() for name in engine.get_output_names()]

    return serve


def openvino(program: Path) -> Serve:
    core = sys.modules["openvino"].Core()
    # On a CPU that has bfloat16, OpenVINO would compute in that.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    engine = core.compile_model(core.read_model(str(program)), "CPU", settings)

    def serve(feed: dict[str, Array]) -> list[Array]:
        taken = set().union(*(port.get_names() for port in engine.inputs))
        results = engine({name: array for name, array in feed.items() if name in taken})
        return [np.array(results[port]) for port in engine.outputs]

    return serve


def export_onnx(program: Path, output: Path) -> None:
    """As paddle2onnx's own command does, but without the optimiser, for which it would run pip."""
    sys.modules["paddle2onnx"].export(str(program), _weights(program), str(output), _LEAST_OPSET, optimize_tool=None)


def paddle2onnx(program: Path) -> Serve:
    export_onnx(program, exported := Path("model.onnx").absolute())
    return onnx(exported)


def onnx(program: Path) -> Serve:
    onnxruntime = sys.modules["onnxruntime"]
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    engine = onnxruntime.InferenceSession(str(program), settings, providers=["CPUExecutionProvider"])

    def serve(feed: dict[str, Array]) -> list[Array]:
        results = engine.run(None, {port.name: feed[port.name] for port in engine.get_inputs()})
        return [np.array(result) for result in results]

    return serve


RUNTIMES: dict[str, Callable[..., Serve]] = {
    "executor": executor,
    "predictor": predictor,
    "predictor-no-onednn": partial(predictor, onednn=False),
    "openvino": openvino,
    "paddle2onnx": paddle2onnx,
    "onnxruntime": onnx,
}


def _seeded_paddle() -> Any:
    paddle = sys.modules["paddle"]
    paddle.seed(_SEED)
    return paddle


def _weights(program: Path) -> str:
    weights = program.with_suffix(".pdiparams")
    return str(weights) if weights.exists() else ""


def _nudger(seed: int, ulps: float) -> Callable[[Array], Array]:
    random = np.random.default_rng(seed)

    def moved(array: Array) -> Array:
        if array.dtype not in (np.float32, np.float64, np.complex64, np.complex128):
            return array
        directions = random.integers(0, 2, array.shape, np.int8) * 2 - 1
        nudged = array + array * directions * array.dtype.type(ulps * np.finfo(array.dtype).eps)
        # A number such as 3 or 0.5 is meant exactly. It may be a size, or a tie that both models must break alike.
        return np.where(array * 8 == (array * 8).round(), array, nudged).astype(array.dtype)

    return moved
