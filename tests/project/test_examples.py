import runpy
import shutil

import apache_beam as beam
import pytest
import yaml
from apache_beam.testing.util import assert_that, equal_to

import pipelines
from pipelines.cli import main
from pipelines.transforms import AuditModels, FindModels, GroupByVersion
from tests.support import CORPUS, ROOT, place_model, tree


@pytest.mark.parametrize(
    ("name", "report"), [("upgrade.yaml", "out/reports/*"), ("nightly-audit.yaml", "out/audits/*")]
)
def test_the_example_jobs_run(tmp_path, name, report):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "tests").symlink_to(CORPUS.parent)
    assert main(["run", str(tmp_path / "examples" / name), "--", "--direct_num_workers=1"]) == 0
    assert len(list(pipelines.read_records(*tmp_path.glob(report)))) >= 4


def test_the_transforms_work_in_a_users_own_pipeline(tmp_path):
    for folder, case in {"old": "3.0.0/model_cnn", "new": "3.3.1/model_cnn", "inexact": "3.0.0/cast_float16"}.items():
        place_model(tmp_path / "in" / folder, case)

    runpy.run_path(ROOT / "examples" / "own_pipeline.py")["main"](str(tmp_path / "in"), str(tmp_path / "out"))

    assert sorted(tree(tmp_path / "out" / "models")) == ["old/inference.json", "old/inference.pdiparams"]
    assert (tmp_path / "out" / "left-behind.tsv").read_text() == "inexact/inference.json\tnot-exact\n"


def test_models_are_grouped_by_file_version_and_audited():
    with beam.Pipeline("FnApiRunner") as pipeline:
        groups = pipeline | FindModels(CORPUS, include=["*/model_cnn"]) | GroupByVersion()
        keyed = groups | beam.FlatMapTuple(lambda key, models: [(key[0], model.path[:5]) for model in models])
        verdicts = groups | AuditModels(to="3.0.0") | beam.Map(lambda record: record.matrix[0].verdict.value)
        assert_that(keyed, equal_to([(1, "3.0.0"), (3, "3.2.2"), (4, "3.3.1")]), label="groups")
        assert_that(verdicts, equal_to(["as_is", "convertible", "convertible"]), label="verdicts")


def test_the_workflow_advances_its_baseline_only_on_a_green_run():
    steps = yaml.safe_load((ROOT / "examples" / "scheduled-audit.workflow.yaml").read_text())["jobs"]["audit"]["steps"]
    assert [step["if"] for step in steps if "cache/save" in step.get("uses", "")] == ["success()"]
