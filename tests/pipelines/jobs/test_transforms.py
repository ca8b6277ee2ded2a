"""The public transforms do all that the command does."""

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

import pipelines
from pipelines import Record, Summary
from pipelines.discovery.found import FoundModel
from pipelines.graph.reporting import RecordCoder
from pipelines.publishing.claims import claimed
from pipelines.storage import Storage
from pipelines.transforms import AuditModels, ConvertModels, FindModels, WriteReport
from pirlib import Code, ConfigError
from tests.jobs import run_steps, summary_in, write_files
from tests.support import codes, place_model, tree


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place_model(tmp_path / "in/a")
    place_model(tmp_path / "in/.cache")
    write_files(tmp_path, {"in/config.pbtxt": b"x", "empty": None})
    return tmp_path


def records():
    return {record.path: record for record in pipelines.read_records("report")}


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_chain_with_steps_of_ones_own_writes_what_the_command_does(home, dry_run):
    run_steps(home, output=home / "expected", report=home / "expected-report", dry_run=dry_run)

    with beam.Pipeline("FnApiRunner") as pipeline:
        models = pipeline | FindModels("in")
        converted = models | beam.Filter(lambda model: model.file_version == 1) | ConvertModels("out", dry_run=dry_run)
        summary = converted | beam.Reshuffle() | WriteReport("report")

    assert (tree(home / "out"), tree(home / "report")) == (tree(home / "expected"), tree(home / "expected-report"))
    assert (summary_in(home / "report")["dry_run"], summary_in(home / "report")["hidden_folders"]) == (
        dry_run,
        [".cache"],
    )
    assert [step.element_type for step in (models, converted, summary)] == [FoundModel, Record, Summary]
    assert isinstance(beam.coders.registry.get_coder(Record), RecordCoder)


def test_a_record_moves_on_before_the_next_model_is_written(home):
    """Otherwise the runner holds all the records in memory, and the progress bar stands still."""
    place_model(home / "in/b")
    with beam.Pipeline("FnApiRunner") as pipeline:
        converted = pipeline | FindModels("in") | ConvertModels("out")
        written = converted | beam.Map(lambda _: len(list(home.glob("out/*/inference.json"))))
        assert_that(written, equal_to([1, 2]))


def test_links_wait_for_what_they_lead_to_when_beam_spreads_the_work(home):
    (home / "in/0-latest").symlink_to("a")
    with beam.Pipeline("FnApiRunner", argv=["--direct_num_workers=2"]) as pipeline:
        converted = pipeline | FindModels("in") | ConvertModels("out")
        assert_that(converted | beam.Map(lambda r: r.path), equal_to(["0-latest/inference.json", "a/inference.json"]))
    assert (home / "out/0-latest").readlink().name == "a"


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (lambda p: p | FindModels("nowhere"), "does not exist"),
        (lambda p: p | FindModels(), "needs an input"),
        (lambda p: p | FindModels("in") | ConvertModels("in/next"), "overlaps the input"),
        (lambda p: p | FindModels("in/a") | ConvertModels("in/config.pbtxt"), "is a file"),
        (lambda p: p | FindModels("in") | AuditModels() | WriteReport("in"), "among the models"),
        (lambda p: p | beam.Create([]) | WriteReport("report", baseline="in"), "holds no records"),
        (lambda p: ConvertModels("out", patches="empty"), "holds no patch"),
        (lambda p: ConvertModels("out", to=["3.0.0", "3.3.1"]), "one target"),
        (lambda p: AuditModels(max_program_mb=0), "above 0"),
        (lambda p: AuditModels(runtime="jit"), "unknown runtime"),
    ],
)
def test_a_mistake_is_refused_while_the_pipeline_is_built(build, complaint):
    with pytest.raises(ConfigError, match=complaint):
        build(beam.Pipeline("FnApiRunner"))


def test_an_output_that_a_command_is_writing_is_refused(home):
    with claimed(Storage(), str(home / "out")), pytest.raises(ConfigError, match="another job"):
        beam.Pipeline("FnApiRunner") | FindModels("in") | ConvertModels("out")


def test_two_roots_with_one_path_lose_no_model(home):
    place_model(home / "more/a", "3.0.0/model_mlp")
    place_model(home / "more/b")
    write_files(home, {"more/config.pbtxt": b"x", "in/README": b"one", "more/README": b"other"})

    with beam.Pipeline("FnApiRunner") as pipeline:
        models = [pipeline | root >> FindModels(root) for root in ("in", "more")] | beam.Flatten()
        _ = models | ConvertModels("out") | WriteReport("report")

    clashes = [f"{home}/in/a/inference.json", f"{home}/more/a/inference.json", "README"]
    errors = {path: codes(record.diagnostics, "error") for path, record in records().items()}
    assert errors == {path: [Code.PATH_CLASH] for path in clashes} | {"b/inference.json": []}
    assert sorted(tree(home / "out")) == ["b/inference.json", "b/inference.pdiparams", "config.pbtxt"]


def test_paths_can_come_from_a_pcollection(home):
    with beam.Pipeline("FnApiRunner") as pipeline:
        listed = pipeline | beam.Create([str(home / "in/a/inference.json"), str(home / "in/b/model.json")])
        for label, find, expected in (
            ("rooted", FindModels("in"), ["a/inference.json"]),
            ("alone", FindModels(), ["inference.json", Code.MODEL_NOT_FOUND]),
        ):
            found = (
                listed | label >> find | f"{label} paths" >> beam.Map(lambda m: m.problem.code if m.problem else m.path)
            )
            assert_that(found, equal_to(expected), label=f"{label} check")


def test_repeating_every_step_hides_no_regression(home):
    run_steps(home)
    (home / "in/a/inference.json").write_text("")

    with beam.Pipeline(FnApiRunner(bundle_repeat=1)) as pipeline:
        _ = pipeline | FindModels("in") | ConvertModels("out") | WriteReport("report", baseline="report")

    summary = summary_in(home / "report")
    assert (summary["exit_status"], summary["baseline"]["newly_broken"]) == (1, ["a/inference.json"])
    assert len(tree(home / "report")) == 5
