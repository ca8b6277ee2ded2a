"""The programs that run models: a release of Paddle, or a consumer."""

from __future__ import annotations

from typing import NamedTuple

from pipelines.real_paddle.child import PADDLE
from pirlib.targets.release import FORK_MARK, as_on_pypi
from pirlib.targets.target import Format, Target


class Engine(NamedTuple):
    name: str
    """As `--paddle` takes it."""
    label: str
    modules: tuple[str, ...]
    """What the child imports. The version is that of the first."""
    series: str
    """How its version must begin, in whole numbers. Empty if any will do."""
    pip_arguments: tuple[str, ...]
    runtime: str | None = None
    """A consumer has only one."""
    newest_python: int | None = None
    """The last minor version of Python 3 for which it has wheels."""

    def accepts(self, version: str) -> bool:
        return not self.series or f"{as_on_pypi(version)}.".startswith(f"{self.series}.")


def paddle_engine(release: str) -> Engine:
    if FORK_MARK in release:  # Its wheel can call itself anything.
        return Engine(release, f"Paddle {release}", PADDLE, "", ())
    # Paddle imports setuptools without requiring it.
    packages = f"paddlepaddle=={release}", "setuptools"
    return Engine(release, f"Paddle {release}", PADDLE, release, packages, None, 12 if _is_before_3(release) else 13)


def _is_before_3(release: str) -> bool:
    return release.startswith(("2.", "3.0.0b", "3.0.0rc"))


_CONSUMERS = (
    # Its one other dependency sends telemetry.
    Engine("openvino", "OpenVINO", ("openvino",), "", ("--no-deps", "openvino==2026.5.1", "numpy"), "openvino"),
    Engine(
        "paddle2onnx-2.1",
        "paddle2onnx 2.1",
        ("paddle2onnx", "onnxruntime"),
        "2.1",
        (*paddle_engine("3.2.2").pip_arguments, "packaging", "paddle2onnx==2.1.0", "onnxruntime"),
        "paddle2onnx",
        12,
    ),
)


def engine_named(name: str) -> Engine:
    return next((engine for engine in _CONSUMERS if engine.name == name), None) or paddle_engine(name)


def runtime_of(target: Target) -> str:
    """Name the entry of `inside.runtimes.RUNTIMES` that runs a model as the target would."""
    if target.format is Format.ONNX:
        return "onnxruntime"
    return str(engine_named(target.name).runtime or target.runtime)
