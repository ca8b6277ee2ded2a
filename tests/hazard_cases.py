"""The models under hazards/: for each hazard, some that fail and some near misses. Paddle 3.0.0 saved nearly all."""

from tests.support import DATA

HAZARD_CASES = {
    "conv-leaky-relu": ("predictor-leaky-relu-crashes", "3.3.1"),
    "matmul-leaky-relu": ("predictor-leaky-relu-crashes", "3.3.1"),
    "interp-onednn-error": ("predictor-interpolation-fails", "3.3.1"),
    "interp-onednn-values": ("predictor-interpolation-differs", "3.0.0"),
    "loop-hang": ("predictor-loop-hangs", "3.3.1"),
    "overwritten-operand": ("predictor-overwrites-operand", "3.3.1"),
    "kernel-fails": ("predictor-kernel-fails", "3.3.1"),
    "kernel-differs": ("predictor-kernel-differs", "3.3.1"),
    "nothing-selected": ("predictor-nothing-selected", "3.3.1"),
    "lost-result": ("empty-result-lost", "3.3.1"),
    "rounded-halves": ("predictor-rounds-to-even", "3.0.0"),
    "dropped-nan": ("predictor-drops-nan", "3.3.1"),
    "channels-last": ("predictor-channels-last", "3.3.1"),
    "misread-layout": ("predictor-misreads-layout", "3.3.1"),
    "blocks": ("predictor-fails-on-blocks", "3.3.1"),
    "lost-layout": ("predictor-loses-layout", "3.3.1"),
    "fusion-fails": ("predictor-fusion-fails", "3.3.1"),
    "fusion-differs": ("predictor-fusion-differs", "3.3.1"),
    "other-dtype": ("predictor-fuses-other-dtype", "3.3.1"),
    "kept-state": ("predictor-keeps-state", "3.3.1"),
    "drawn-once": ("predictor-draws-once", "3.3.1"),
    "kept-weights": ("predictor-keeps-weights", "3.3.1"),
    "folding-fails": ("predictor-folding-fails", "3.3.1"),
    "repeated-output": ("predictor-output-repeated", "3.3.1"),
    "constant-condition": ("predictor-constant-condition", "3.3.1"),
    "complex-output": ("predictor-complex-output", "3.3.1"),
    "complex-input": ("predictor-complex-input", "3.3.1"),
    "gradient": ("predictor-training-program", "3.3.1"),
    "fetch-of-input": ("predictor-input-fetched", "3.3.1"),
    "no-parameters": ("predictor-no-parameters", "3.0.0"),
    "wrong-extension": ("predictor-wrong-extension", "3.3.1"),
    "dropped-addition": ("dropped-addition", "3.3.1"),
}


def programs_of(folder):
    """Map each program to whether it fails."""
    files = sorted((DATA / "hazards" / folder).glob("*/inference.*"))
    return {path: path.parent.name.startswith("fails") for path in files if path.suffix != ".pdiparams"}
