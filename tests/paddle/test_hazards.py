"""Each hazard happens in real Paddle, its near misses do not, and its workaround helps."""

import pytest

from tests.hazard_cases import HAZARD_CASES, programs_of
from tests.paddle.harness import in_paddle

CURED_BY_CONFIG = {"conv-leaky-relu", "matmul-leaky-relu", "interp-onednn-error", "interp-onednn-values", "loop-hang"}


@pytest.mark.parametrize("folder", HAZARD_CASES)
def test_the_rule_matches_what_fails(folder):
    _, release = HAZARD_CASES[folder]
    programs = programs_of(folder)

    verdicts = in_paddle(release, "run" if folder == "dropped-addition" else "predict", list(programs))

    assert {path: verdict != "ok" for path, verdict in verdicts.items()} == programs
    if folder in CURED_BY_CONFIG:
        assert set(in_paddle(release, "predict-with-workarounds", list(programs)).values()) == {"ok"}
