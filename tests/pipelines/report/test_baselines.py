"""Only a finished run is a baseline, and only a real change moves a model."""

import errno
import os
import shutil
from datetime import date
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipelines
from pipelines import Record, RunError
from pipelines.discovery.patterns import Patterns
from pipelines.report import writer
from pipelines.report.baseline import BaselineEntry
from pipelines.report.policy import Policy
from pipelines.report.waivers import Waived
from pipelines.storage.local import LocalStore
from pirlib import Cell, ConfigError, Diagnostic, Result, Severity, Status, Verdict
from tests.jobs import run, run_steps
from tests.support import LFS_POINTER, place_model, tree

FINE, BLOCKED = "3.0.0/model_mlp", "3.3.1/new_interp_antialias"
A = "a/inference.json"


def audit(home, **fields):
    return run_steps(home, "audit", **{"target": "3.2", "baseline": home / "report"} | fields)


def break_off_at(patch, name, error):
    real = LocalStore.move

    def move(store, source, path):
        if path.endswith(name):
            raise error
        real(store, source, path)

    patch.setattr(LocalStore, "move", move)


@pytest.mark.parametrize("has_run_before", [True, False])
@pytest.mark.parametrize("name", ["junit.xml", "index.html", "report/records.avro", "summary.json"])
def test_runs_that_break_off_never_become_the_baseline(tmp_path, name, has_run_before):
    place_model(tmp_path / "in/a", FINE)
    if has_run_before:
        audit(tmp_path)
    place_model(tmp_path / "in/a", BLOCKED)
    with pytest.MonkeyPatch.context() as patch:
        break_off_at(patch, name, OSError(errno.ENOSPC, "No space left on device"))
        for _ in range(2):
            with pytest.raises(RunError):
                pipelines.run(pipelines.Job(mode="audit", input=tmp_path / "in" / A, report=tmp_path / "report"))
    with pytest.raises(FileNotFoundError):
        (tmp_path / "report/summary.json").read_bytes()

    ran = audit(tmp_path)

    assert (ran.summary.exit_status, ran.moved) == (1, {"newly_broken" if has_run_before else "added": [A]})
    assert len(tree(tmp_path / "report")) == 5


def test_a_baseline_that_does_not_exist_yet_is_empty_with_a_note(tmp_path):
    place_model(tmp_path / "in/a", BLOCKED)
    first, second = audit(tmp_path), audit(tmp_path)
    assert (first.summary.exit_status, first.moved, second.summary.exit_status, second.moved) == (
        1,
        {"added": [A]},
        0,
        {},
    )
    assert ["no finished report" in " ".join(ran.summary.notes()) for ran in (first, second)] == [True, False]


def test_records_that_were_stored_alone_are_a_baseline(tmp_path):
    place_model(tmp_path / "in/a", BLOCKED)
    audit(tmp_path)
    (tmp_path / "stored").mkdir()
    shutil.copy(tmp_path / "report/records.avro", tmp_path / "stored")
    assert audit(tmp_path, baseline=tmp_path / "stored").summary.exit_status == 0


@pytest.mark.parametrize(
    ("names", "times"),
    [(["2027-01-09", "2027-01-20", "2027-01-21"], [3, 1, 2]), (["run-9", "run-10", "run-11"], [1, 2, 3])],
)
def test_latest_names_the_newest_report_that_finished(tmp_path, names, times):
    latest = tmp_path / "reports/{latest}"
    for name, time, case in zip(names, times, (BLOCKED, FINE, BLOCKED), strict=True):
        place_model(tmp_path / "in/a", case)
        audit(tmp_path, report=tmp_path / "reports" / name, baseline=latest)
        os.utime(tmp_path / "reports" / name / "summary.json", (time, time))
    (tmp_path / "reports" / names[-1] / "summary.json").unlink()

    ran = audit(tmp_path, report=tmp_path / "reports/{date}", baseline=latest, today=date(2027, 2, 1))

    assert ran.moved == {"newly_broken": [A]}
    with pytest.raises(ConfigError, match="only in the baseline"):
        audit(tmp_path, report=latest)


@pytest.mark.parametrize("mode", ["audit", "convert"])
@pytest.mark.parametrize("was_damaged", [False, True])
@pytest.mark.parametrize("left", [None, LFS_POINTER], ids=["nothing", "pointer"])
def test_a_model_that_loses_its_weights_is_newly_broken(tmp_path, mode, was_damaged, left):
    weights = place_model(tmp_path / "in/a", FINE).with_suffix(".pdiparams")
    if was_damaged:
        weights.write_bytes(weights.read_bytes()[:-8])
    run_steps(tmp_path, mode)
    weights.write_bytes(left) if left else weights.unlink()
    assert run_steps(tmp_path, mode, baseline=tmp_path / "report").moved == {"newly_broken": [A]}
    place_model(tmp_path / "in/a", FINE)
    assert run_steps(tmp_path, mode, baseline=tmp_path / "report").moved == {"fixed": [A]}


def audited(result, code=None):
    found = [Diagnostic(code, Severity.WARNING, "", "", releases=("3.3.1",), result=result)] if code else []
    cell = Cell(release="3.3.1", verdict=Verdict.AS_IS, target="3.3.1", result=result)
    return Record("a", Status.AUDITED, diagnostics=found, matrix=[cell], result=result, survey=True)


READY = audited(Result.READY)
CURABLE = audited(Result.NEEDS_CONVERSION, "predictor-x")
AT_RISK = audited(Result.AT_RISK, "predictor-x")


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        (READY, CURABLE, "newly_broken"),
        (CURABLE, AT_RISK, "newly_broken"),
        (AT_RISK, AT_RISK, None),
        (AT_RISK, READY, "fixed"),
    ],
)
def test_a_worse_result_fails_even_a_survey_whatever_its_severity(before, now, change):
    judged = Policy("error", Waived([], [], None), {"a": BaselineEntry.of(before)}).judge(now)
    assert (judged.change, bool(judged.failing)) == (change, change == "newly_broken")


def test_a_large_fleet_is_sharded_and_still_reads_and_compares_as_one(tmp_path, monkeypatch):
    for number in range(12):
        place_model(tmp_path / f"in/m{number}", BLOCKED if number % 3 else FINE)
    audit(tmp_path, report=tmp_path / "first")
    shutil.rmtree(tmp_path / "in/m0")
    place_model(tmp_path / "in/m3", BLOCKED)
    shutil.copytree(tmp_path / "first", tmp_path / "report")
    whole = audit(tmp_path, report=tmp_path / "whole", baseline=tmp_path / "first")

    monkeypatch.setattr(writer, "RECORDS_PER_SHARD", 4)
    sharded = run(tmp_path, "audit", target="3.2", baseline=tmp_path / "report")

    def views(name):
        return {path: data for path, data in tree(tmp_path / name).items() if not path.endswith(".avro")}

    assert sorted(path.name for path in tmp_path.glob("report/*.avro")) == [f"records-0000{n}.avro" for n in range(3)]
    assert list(sharded.records.items()) == list(whole.records.items())
    assert views("report") == views("whole")
    assert audit(tmp_path).moved == {}
    assert [path.name for path in tmp_path.glob("report/*.avro")] == ["records.avro"]


@given(st.lists(st.text("ab/*?[]", min_size=1, max_size=6), max_size=6), st.text("ab/[", min_size=1, max_size=6))
def test_filed_patterns_match_what_trying_each_would(patterns, path):
    def matches(pattern):
        globs = [glob + end for glob in (pattern, pattern.replace("**/", "")) for end in ("", "/*")]
        return f"{path}/".startswith(f"{pattern}/") or any(fnmatchcase(path, glob) for glob in globs)

    assert Patterns(patterns).match(path) == any(matches(pattern.rstrip("/")) for pattern in patterns)
