"""Exit status 0 means deploy: what fails a run, what is written, and how each failure is accepted."""

import io
import re
import tarfile
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

import apache_beam as beam
import pytest

import pipelines
from pipelines import Proof, Waiver
from pipelines.cli import main
from pipelines.proving.prover import Prover
from pipelines.report.proof import ProofResult
from pipelines.transforms import AuditModels, ConvertModels, FindModels, WriteReport
from pipelines.work import preflight
from pirlib import Code, ConfigError
from pirlib.diagnostics.findings import Problem
from tests.jobs import run_steps, summary_in, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import DATA, LFS_POINTER, place_model, tree

FINE, INEXACT, CURABLE = "3.0.0/model_mlp", "3.0.0/interp_bilinear_scale_inexact", "3.3.1/model_unet"


def model(case):
    return lambda folder: place_model(folder, case)


def hazard(case):
    source = DATA / "hazards" / case
    return lambda folder: write_files(folder, {path.name: path.read_bytes() for path in source.glob("inference.*")})


def with_weights(data):
    def place(folder):
        weights = place_model(folder, FINE).with_suffix(".pdiparams")
        weights.write_bytes(data) if data else weights.unlink()

    return place


def untranslatable(folder):
    write_files(folder, {"inference.pdmodel": case_file("iou_similarity")})


def archived(folder):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("det/inference.pdmodel"))
    write_files(folder, {"det.tar": buffer.getvalue()[:512]})


class Row(NamedTuple):
    place: Callable
    result: str
    is_written: bool
    code: str
    proof: tuple | None = None
    """What stands in for real Paddle's answer."""


NOT_RUN, DIFFERS = (ProofResult.NOT_RUN, Code.UNPROVED_ORIGINAL_FAILS), (ProofResult.DIFFERS, Code.PROOF_DIFFERS)
ROWS = {
    "not exact": Row(model(INEXACT), "not_exact", False, "size-may-differ"),
    "untranslatable": Row(untranslatable, "blocked", False, "legacy-operator"),
    "archive": Row(archived, "blocked", False, "archived-model"),
    "at risk": Row(hazard("complex-output/fails-complex"), "at_risk", True, "predictor-complex-output"),
    "no weights": Row(with_weights(None), "needs_weights", True, "weights-missing"),
    "pointer": Row(with_weights(LFS_POINTER), "needs_weights", True, "weights-lfs-pointer"),
    "not proved": Row(model(FINE), "unproved", True, "unproved-original-fails", NOT_RUN),
    "differs": Row(model(FINE), "blocked", False, "measured-difference", DIFFERS),
}


def by_command(mode, *, allow=(), exact=True, prove=False, to="3.3.1", runtime="predictor"):
    flags = [*(f"--allow={code}" for code in allow), *["--no-exact"] * (not exact), *["--prove"] * prove]
    places = ["in", "out"] if mode == "convert" else ["in"]
    return main([mode, *places, *[f"--to={to}"] * bool(to), f"--runtime={runtime}", "--report=report", "--workers=1", *flags])  # fmt: skip


def by_transforms(mode, *, to="3.3.1", **options):
    work = ConvertModels("out", to=to, **options) if mode == "convert" else AuditModels(to=to, **options)
    with beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | FindModels("in") | work | WriteReport("report")
    return summary_in(Path("report"))["exit_status"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(params=[by_command, by_transforms])
def run(request):
    return request.param


def answer_with(monkeypatch, result, code):
    monkeypatch.setattr(preflight, "check_task", lambda *_, **__: None)
    monkeypatch.setattr(Prover, "prove", lambda *_: (Proof(result, "why"), Problem(code, "why")))


def is_written(home):
    return any(tree(home / "out").values())


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_each_case_fails_the_run_and_names_a_waiver_that_accepts_it(home, monkeypatch, run, row):
    row.place(home / "in")
    if row.proof:
        answer_with(monkeypatch, *row.proof)

    assert (run("convert", prove=bool(row.proof)), is_written(home)) == (1, row.is_written)
    (record,) = pipelines.read_records("report")
    assert (record.result, summary_in(home / "report")["results"]) == (row.result, {row.result: 1})
    assert any(f"--allow {row.code}`" in d.remedy for d in record.diagnostics)

    assert (run("convert", prove=bool(row.proof), allow=[row.code]), is_written(home)) == (0, True)


def test_no_exact_accepts_a_doubt_but_no_measured_difference(home, monkeypatch, run):
    place_model(home / "in", INEXACT)
    answer_with(monkeypatch, *DIFFERS)
    assert (run("convert", exact=False, prove=True), is_written(home)) == (1, False)
    assert (run("convert", exact=False), is_written(home)) == (0, True)


def test_another_runtime_has_no_such_risk(home, run):
    ROWS["at risk"].place(home / "in")
    assert run("convert", runtime="executor") == 0


def test_served_numbers_that_move_are_counted_and_fail_nothing(home, capsys, run):
    hazard("overwritten-operand/fails-rms-norm")(home / "in")
    assert (run("convert"), summary_in(home / "report")["outputs_move"]) == (0, 1)
    sentence = "Served outputs may move for 1 model"
    assert sentence in (home / "report/index.html").read_text()
    printed = capsys.readouterr().out
    assert (sentence in printed) == ("predictor-outputs-move" in printed) == (run is by_command)


def test_an_audit_that_names_its_target_fails_until_the_model_runs_there_as_it_is(home, run):
    place_model(home / "in", CURABLE)
    assert (run("audit"), run("audit", to=()), run("audit", runtime="executor")) == (1, 0, 0)


@pytest.mark.parametrize("given", [{"input": "in/inference.json"}, {"exclude": ["*.pdiparams"]}])
def test_weights_that_were_not_asked_for_are_not_missed(home, given):
    with_weights(LFS_POINTER if "exclude" in given else None)(home / "in")
    summary = run_steps(home, **given).summary
    assert (summary.exit_status, [finding.severity for finding in summary.findings]) == (0, ["warning"])


def test_a_waiver_writes_only_the_models_that_it_names_and_only_while_it_lasts(home):
    for name in "ab":
        place_model(home / "in" / name, INEXACT)
    waivers = [Waiver(code="size-may-differ", path="a", reason="Served at one size.", expires=date(2027, 1, 1))]
    ran = [run_steps(home, waivers=waivers, today=date(2027, 1, day)) for day in (1, 2)]
    assert [list(one.statuses.values()) for one in ran] == [["converted", "blocked"], ["blocked", "blocked"]]


def test_a_baseline_excuses_an_audit_but_no_conversion(home):
    place_model(home / "in", INEXACT)
    for mode, second_status in (("audit", 0), ("convert", 1)):
        job = {"target": "3.3.1", "report": home / mode, "baseline": home / mode}
        assert [run_steps(home, mode, **job).summary.exit_status for _ in range(2)] == [1, second_status]


def test_every_view_counts_the_same_results(home, capsys):
    for name in ("not exact", "at risk", "no weights", "archive"):
        ROWS[name].place(home / "in" / name)
    place_model(home / "in/fine", FINE)
    by_command("convert")

    words = "1 of 5 models ready for Paddle 3.3.1; 1 not exact, 1 needing weights, 1 at risk, 1 blocked. 4 fail the run"
    assert capsys.readouterr().out.splitlines()[-1].startswith(words)
    assert words in (home / "report/summary.md").read_text()
    failures = re.findall('<failure [^>]*message="([^:]+):', (home / "report/junit.xml").read_text())
    assert sorted(failures) == ["at risk", "blocked", "needing weights", "not exact"]


def test_a_misspelt_code_is_refused_with_the_likeliest_one(home):
    with pytest.raises(ConfigError, match="did you mean 'weights-missing'"):
        ConvertModels("out", allow=["weights-mising"])
