"""The report, the baseline and waivers."""

import json
import re
from datetime import date
from xml.etree import ElementTree

import fastavro
import pytest

import pipelines
from pipelines import Waiver
from pipelines.report.records import SCHEMA_FILE
from pirlib import ConfigError
from tests.jobs import run, run_steps, summary_in
from tests.support import RELEASES, ROOT, edited, place_model

BLOCKED, FINE, CONVERTIBLE = "3.3.1/new_interp_antialias", "3.0.0/model_mlp", "3.3.1/model_cnn"
HOSTILE = '<img src=x onerror=alert(1)>|`*[a](b)\x1b[2J\n&"\u202e'


def fleet(home, **cases):
    for folder, case in cases.items():
        place_model(home / "in" / folder, case)


def waiver(**fields):
    return Waiver(**{"code": "missing-operator", "path": "a", "reason": "known", "expires": date(2027, 1, 31)} | fields)


def test_an_audit_totals_each_release_and_writes_no_model(tmp_path):
    fleet(tmp_path, a=BLOCKED, b=FINE, c=CONVERTIBLE, d="3.0.0/cast_float16")
    (tmp_path / "in" / "e.json").write_text("")

    ran = run_steps(tmp_path, "audit", runtime="executor")

    summary = summary_in(tmp_path / "report")
    assert tuple(summary["releases"]) == RELEASES
    assert summary["releases"]["3.2.2"] == {"as_is": 2, "convertible": 1, "blocked": 2, "unknown": 0, "inexact": 1}
    assert (summary["statuses"], summary["failing"], summary["exit_status"]) == ({"audited": 4, "invalid": 1}, 2, 1)
    assert {len(record.matrix) for record in ran.records.values()} == {len(RELEASES)}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "report"]


def test_the_avro_file_needs_nothing_of_ours_and_holds_every_field_of_a_record(tmp_path):
    fleet(tmp_path, a=BLOCKED)
    run_steps(tmp_path, "audit", target=["paddle2onnx-2.1", "3.2"])
    with (tmp_path / "report" / "records.avro").open("rb") as stream:
        (row,) = fastavro.reader(stream)
    assert tuple(row) == pipelines.Record.__struct_fields__
    cell = {"release": "3.2.2", "verdict": "blocked", "exact": True, "codes": ["missing-operator"], "at_risk": False}
    cell["result"] = "blocked"
    assert row["matrix"] == [cell | {"target": "3.2.2"}, cell | {"target": "paddle2onnx-2.1"}]


def test_a_report_without_the_fields_that_have_defaults_still_opens(tmp_path):
    schema = json.loads(SCHEMA_FILE.read_bytes())
    schema["fields"] = [field for field in schema["fields"] if "default" not in field]
    with (tmp_path / "records-0.avro").open("wb") as stream:
        fastavro.writer(stream, schema, [{"path": "a.json", "status": "audited", "exact": True}])
    assert [(r.path, r.status, r.matrix) for r in pipelines.read_records(tmp_path)] == [("a.json", "audited", [])]


@pytest.mark.parametrize(
    ("case", "fail_on", "status"),
    [
        (CONVERTIBLE, "error", 0),
        (CONVERTIBLE, "warning", 1),
        (BLOCKED, "error", 1),
        (BLOCKED, "never", 0),
        (FINE, "info", 0),
    ],
)
def test_fail_on(tmp_path, case, fail_on, status):
    fleet(tmp_path, a=case)
    assert run_steps(tmp_path, "audit", fail_on=fail_on).summary.exit_status == status


def test_a_baseline_shows_what_moved_and_fails_only_on_what_is_new(tmp_path):
    fleet(tmp_path, old=BLOCKED, breaks=FINE, mended=BLOCKED, leaves=FINE, steady=FINE)
    run_steps(tmp_path, "audit", report=tmp_path / "before")
    assert run_steps(tmp_path, "audit", baseline=tmp_path / "before").summary.exit_status == 0

    (tmp_path / "in" / "leaves" / "inference.json").unlink()
    fleet(tmp_path, breaks=BLOCKED, mended=FINE, arrives=FINE)
    summary = run(tmp_path, "audit", baseline=tmp_path / "before").summary

    moved = {"newly_broken": "breaks", "fixed": "mended", "added": "arrives", "gone": "leaves"}
    assert summary.baseline == {movement: [f"{folder}/inference.json"] for movement, folder in moved.items()}
    assert (summary.failing, summary.exit_status) == (1, 1)


def test_a_report_can_be_its_own_baseline_and_an_added_broken_model_fails(tmp_path):
    fleet(tmp_path, a=BLOCKED)
    run_steps(tmp_path, "audit")
    fleet(tmp_path, b=BLOCKED)
    assert [run_steps(tmp_path, "audit", baseline=tmp_path / "report").summary.failing for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(("content", "complaint"), [(None, "holds no records"), (b"Obj\x01 nonsense", "is damaged")])
def test_a_baseline_that_is_no_report_is_refused_before_the_run(tmp_path, content, complaint):
    fleet(tmp_path, a=FINE)
    if content:
        (tmp_path / "records.avro").write_bytes(content)
    with pytest.raises(ConfigError, match=complaint):
        run_steps(tmp_path, "audit", baseline=tmp_path)


@pytest.mark.parametrize(
    ("fields", "today", "failing"),
    [
        ({}, date(2027, 1, 31), 0),
        ({}, date(2027, 2, 1), 1),
        ({"path": "b"}, date(2027, 1, 1), 1),
        ({"code": "too-new"}, date(2027, 1, 1), 1),
    ],
)
def test_a_waiver_covers_its_code_and_path_until_it_expires(tmp_path, fields, today, failing):
    fleet(tmp_path, a=BLOCKED)
    ran = run_steps(tmp_path, "audit", target="3.2", waivers=[waiver(**fields)], today=today)
    assert (ran.summary.failing, bool(ran.records["a/inference.json"].waived)) == (failing, not failing)
    assert bool(ran.summary.expired_waivers) == (today > date(2027, 1, 31))


def test_a_finding_fails_when_its_waiver_expires_even_though_the_baseline_has_it(tmp_path):
    fleet(tmp_path, a=BLOCKED)
    run_steps(tmp_path, "audit", target="3.2", waivers=[waiver()], today=date(2027, 1, 31))
    later = run_steps(
        tmp_path, "audit", target="3.2", waivers=[waiver()], today=date(2027, 2, 1), baseline=tmp_path / "report"
    )
    assert later.summary.exit_status == 1


def test_junit_and_markdown_keep_hostile_names_as_text(tmp_path):
    fleet(tmp_path, fine=FINE)
    place_model(tmp_path / "in" / HOSTILE).write_bytes(
        edited(FINE, "pd_op.tanh", lambda op: setattr(op, "name", f"pd_op.{HOSTILE}"))
    )
    (tmp_path / "in" / HOSTILE / "inference.pdiparams").unlink()

    run_steps(tmp_path, "audit")

    suite = ElementTree.parse(tmp_path / "report" / "junit.xml").find("testsuite")
    shown = '<img src=x onerror=alert(1)>|`*[a](b)\\x1b[2J\\n&"\\u202e'
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [(case.get("name"), len(case)) for case in suite] == [
        (f"{shown}/inference.json", 1),
        ("fine/inference.json", 0),
    ]
    (row,) = [
        line for line in (tmp_path / "report" / "summary.md").read_text().splitlines() if "unknown-operator" in line
    ]
    assert row.count("|") == 7
    assert set(row).isdisjoint("<>`*[]\x1b\u202e")


def test_no_waiver_hides_a_model_that_was_never_read(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "inference.json").symlink_to("nowhere")
    waivers = [waiver(code="storage-error", path="*", expires=date.max)]
    assert run_steps(tmp_path, "audit", waivers=waivers).summary.exit_status == 1


def test_a_run_that_finds_nothing_spares_a_rolling_baseline(tmp_path):
    fleet(tmp_path, a=BLOCKED)
    run_steps(tmp_path, "audit")
    with pytest.raises(ConfigError, match="no PIR program"):
        run(tmp_path, "audit", include="typo", baseline=tmp_path / "report")
    assert run_steps(tmp_path, "audit", baseline=tmp_path / "report").summary.exit_status == 0


def test_the_report_pages_pandas_example_holds(tmp_path, monkeypatch):
    pytest.importorskip("pandas")
    fleet(tmp_path, a=BLOCKED, b=FINE, c=CONVERTIBLE)
    run_steps(tmp_path, "audit", report=tmp_path / "pirfleet-report")
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs" / "report.md").read_text())
    names = {}

    exec(example, names)

    assert names["results"].loc["3.0.0"].to_dict() == {"ready": 1, "blocked": 1, "needs_conversion": 1}
    assert names["blockers"].to_dict() == {"pd_op.interp_antialias": 1}
    assert (tmp_path / "to-convert.txt").read_text() == "c/inference.json\n"

    run_steps(tmp_path, "audit", include=["b"], report=tmp_path / "pirfleet-report")
    exec(example, names)
    assert names["findings"].empty


def test_no_total_counts_a_model_without_weights_as_one_that_runs(tmp_path):
    fleet(tmp_path, a=FINE, b=FINE, c=CONVERTIBLE)
    assert "needing weights" not in run_steps(tmp_path, "audit").summary.table()[0]
    for name in "bc":
        (tmp_path / "in" / name / "inference.pdiparams").unlink()

    summary = run_steps(tmp_path, "audit").summary

    heads, oldest = summary.table()[:2]
    assert (heads, oldest) == (["target", "ready", "needing weights"], ["3.0.0", "1", "2"])
    assert "| 3.0.0 | 1 | 2 |" in (tmp_path / "report/summary.md").read_text()
    assert summary.headline().startswith("1 of 3 models ready for all 8 targets; 2 needing weights")
    assert (summary.targets["3.0.0"].as_is, summary.targets["3.0.0"].convertible) == (2, 1)
