"""The models under hazards/: for each hazard, some that fail and some near misses. Paddle 3.0.0 saved them."""

from tests.support import TESTS

HAZARD_CASES = {
    "conv-leaky-relu": ("predictor-leaky-relu-crashes", "3.3.1"),
    "matmul-leaky-relu": ("predictor-leaky-relu-crashes", "3.3.1"),
    "interp-onednn-error": ("predictor-interpolation-fails", "3.3.1"),
    "interp-onednn-values": ("predictor-interpolation-differs", "3.0.0"),
    "loop-hang": ("predictor-loop-hangs", "3.3.1"),
    "fetch-of-input": ("predictor-input-fetched", "3.3.1"),
    "no-parameters": ("predictor-no-parameters", "3.0.0"),
    "wrong-extension": ("predictor-wrong-extension", "3.3.1"),
    "dropped-addition": ("dropped-addition", "3.3.1"),
}


def programs_of(folder):
    """Map each program to whether it fails."""
    files = sorted((TESTS / "hazards" / folder).glob("*/inference.*"))
    return {path: path.parent.name.startswith("fails") for path in files if path.suffix != ".pdiparams"}
