"""Run things in real Paddle releases and consumers, through the child process that `--prove` uses.

A case is a folder with a program, its weights and `io.npz`. A verdict is "ok", or begins with "differs:" or "error:".
"""

from functools import partial
from pathlib import Path

import numpy as np

from pipelines.proving.comparing import agrees, described_difference, is_alike
from pipelines.real_paddle.child import PaddleError
from pipelines.real_paddle.engines import engine_named, runtime_of
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.real_paddle.serving import Server
from pirlib.targets.releases import shipped_releases

HERE = Path(__file__).parent
SECONDS_PER_MODEL = 15


def paddle_python(name):
    """Return an interpreter that has a release or a consumer, installing it on first use."""
    return Interpreters().python(engine_named(name))


def in_target(name, folder, runtime="executor"):
    """Run each case below `folder` that has a program in the target's format, and return `{case: verdict}`."""
    target = shipped_releases().target(name, runtime)
    child = Interpreters().child(engine_named(target.name))
    programs = sorted(Path(folder).rglob(f"inference.{target.format}"))
    check = partial(_served, runtime=runtime_of(target))
    return {path.parent.relative_to(folder).as_posix(): _verdict(check, child, path) for path in programs}


def in_paddle(release, check, paths):
    """Return `{path: verdict}` for one of the `_CHECKS`."""
    child = Interpreters().child(engine_named(release))
    return {path: _verdict(_CHECKS[check], child, path) for path in paths}


def _verdict(check, child, path):
    """A model is blamed only for what it does in a fresh fork."""
    is_used = child.is_used
    verdict = _checked(check, child, path)
    if is_used and verdict.startswith(("differs", "error: Paddle crashed")):
        child.forget()
        return _checked(check, child, path)
    return verdict


def _checked(check, child, path):
    try:
        return check(child, path) or "ok"
    except PaddleError as error:
        return f"error: Paddle {error}"


def _verified(child, path):
    with child.reserved():
        child.ask("verify", SECONDS_PER_MODEL, program=str(path))


def _agrees_in_depth(got, want):
    """Rounding adds up in a deep network, so the tolerance is relative to an output's largest value."""
    if want.dtype != np.float32 or not is_alike(got, want):
        return agrees(got, want)
    largest = np.abs(want[np.isfinite(want)]).max(initial=0)
    return np.allclose(got, want, 1e-4, max(1e-5, 1e-4 * largest), equal_nan=True)


def _served(child, path, runtime, agrees=agrees, seconds=SECONDS_PER_MODEL, **options):
    with np.load(path.with_name("io.npz")) as io:
        feed = {name.removeprefix("in_"): io[name] for name in io.files if name.startswith("in_")}
        wanted = [io[f"out_{index}"] for index in range(len(io.files) - len(feed))]
    with Server(child, path, runtime, seconds, **options) as server:
        if runtime.startswith("predictor"):  # A server has answered other requests, and they must leave no trace.
            server.run({name: np.array(np.flip(value), order="C") for name, value in feed.items()})
        outputs = server.run(feed)
    if runtime == "executor":  # Loading a program checks nothing.
        _verified(child, path)
    if len(outputs) != len(wanted):
        return f"differs: there are {len(outputs)} outputs, not {len(wanted)}"
    for index, (got, want) in enumerate(zip(outputs, wanted, strict=True)):
        if not agrees(got, want):
            return f"differs: output {index} {described_difference(got, want)}"
    return None


_CHECKS = {
    "verify": _verified,
    "text": lambda child, path: child.ask("text", program=str(path)),
    "run": partial(_served, runtime="executor"),
    "predict": partial(_served, runtime="predictor"),
    "predict-deep": partial(_served, runtime="predictor", agrees=_agrees_in_depth, seconds=120),
    "predict-with-workarounds": partial(
        _served, runtime="predictor-no-onednn", without_passes=["constant_folding_pass"]
    ),
}
