"""Reports name the target and the runtime that were asked for."""

import pytest

from pipelines import Job
from pirlib import ConfigError
from tests.jobs import run_steps, summary_in
from tests.support import ODD_FILES, place_model

CONSUMER = "paddle2onnx-2.1"


@pytest.fixture
def home(tmp_path):
    """No cure renames a program, so the second model is at risk in a predictor."""
    place_model(tmp_path / "in/fine", "3.0.0/model_mlp")
    program = place_model(tmp_path / "in/risky", "3.0.0/model_mlp")
    program.rename(program.with_suffix(".JSON"))
    return tmp_path


def test_a_consumer_has_a_column_of_its_own_beside_its_release(home):
    ran = run_steps(home, "audit", target=[CONSUMER, "3.2"])
    summary = summary_in(home / "report")
    assert (list(summary["targets"]), list(summary["releases"])) == (["3.2.2", CONSUMER], ["3.2.2"])
    assert [row[0] for row in ran.summary.table()] == ["target", "3.2.2", CONSUMER]
    assert f"| {CONSUMER} |" in (home / "report/summary.md").read_text()


@pytest.mark.parametrize(("target", "expected"), [("3.2", ("3.2.2", "executor")), (CONSUMER, (CONSUMER, None))])
def test_every_record_of_a_conversion_says_what_it_was_for(home, target, expected):
    (home / "in/empty.json").touch()
    ran = run_steps(home, target=target, runtime="executor")
    assert {(r.target, r.runtime, r.target_release) for r in ran.records.values()} == {(*expected, "3.2.2")}
    assert (*ran.summary.targets, ran.summary.runtime, *ran.summary.releases) == (*expected, "3.2.2")


@pytest.mark.parametrize("mode", ["audit", "convert"])
@pytest.mark.parametrize(("runtime", "at_risk"), [("predictor", 1), ("executor", 0)])
def test_a_model_at_risk_is_counted_apart(home, mode, runtime, at_risk):
    summary = run_steps(home, mode, target="3.0.0", runtime=runtime).summary
    totals = summary.targets["3.0.0"]
    assert (totals.as_is + totals.convertible, totals.at_risk, summary.at_risk) == (2 - at_risk, at_risk, at_risk)
    assert summary.releases["3.0.0"].as_is == totals.as_is
    assert ("1 at risk" in summary.headline()) == bool(at_risk)


def test_an_unknown_runtime_is_refused():
    with pytest.raises(ConfigError, match="unknown runtime 'jit'"):
        Job(mode="audit", input="in", runtime="jit")


@pytest.mark.parametrize("folder", ["leaky-for-onnx", "resize-for-onnx"])
def test_the_runtime_decides_whether_a_model_is_cured_even_if_only_needed(tmp_path, folder):
    statuses = [
        run_steps(tmp_path, input=ODD_FILES / folder, runtime=runtime, only_needed=True).summary.statuses
        for runtime in ("predictor", "executor")
    ]
    assert statuses == [{"converted": 1}, {"unchanged": 1}]
