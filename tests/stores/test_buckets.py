import os

import pytest

from pipelines import Job, read_records
from pipelines import run as run_job
from pipelines.cli import main
from pipelines.storage.gcs import GcsStore
from pipelines.storage.s3 import S3Store
from pirlib import ConfigError
from tests.archives import model_files, tar_of, zip_of
from tests.jobs import run, write_files
from tests.pirlib.legacy.samples import case_file
from tests.stores.objects import download, place, upload
from tests.support import place_model, tree


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A fleet with the names that trip Beam's file layer, and what a local run makes of it."""
    home = tmp_path_factory.mktemp("local")
    for folder in ("v1", "v[1]", "模型 +%", ".cache"):
        place_model(home / "in" / folder)
    place_model(home / "in", "3.3.1/model_mlp", "top")
    (home / "in" / "v1" / "labels.txt.gz").write_bytes(b"not really gzip")
    (home / "in" / "v1" / "empty.txt").write_bytes(b"")
    write_files(home / "in", {"docs/new\tline.txt": b"loose", "v1/tokenizer/vocab.txt": b"a"})
    weights = place_model(home / "in" / "cut").with_suffix(".pdiparams")
    weights.write_bytes(weights.read_bytes()[:-8])
    run(home)
    return tuple(tree(home / name) for name in ("in", "out", "report"))


@pytest.mark.parametrize(
    "kinds",
    [("gs", "gs", "gs"), ("s3", "s3", "s3"), ("gs", "s3", "local"), ("s3", "local", "gs"), ("local", "gs", "s3")],
    ids="-".join,
)
def test_any_mix_of_stores_gives_the_bytes_of_a_local_run(tmp_path, local, kinds):
    source, output, report = (place(kind, tmp_path) for kind in kinds)
    run(tmp_path, input=upload(local[0], source), output=output, report=report)
    assert (download(source), download(output), download(report)) == local


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_weights_are_copied_server_side_and_only_once(tmp_path, local, monkeypatch, kind):
    source, output = upload(local[0], place(kind, tmp_path)), place(kind, tmp_path)
    store = GcsStore if kind == "gs" else S3Store
    copied, real_copy = [], store.copy
    monkeypatch.setattr(store, "copy", lambda self, old, *rest: copied.append(old.path) or real_copy(self, old, *rest))

    for expected in (4, 0):
        copied.clear()
        run(tmp_path, input=source, output=output)
        assert sum(path.startswith(source) and path.endswith(".pdiparams") for path in copied) == expected


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_a_baseline_and_a_single_file_in_a_bucket(tmp_path, local, kind):
    source, report = upload(local[0], place(kind, tmp_path)), place(kind, tmp_path)
    assert run(tmp_path, "audit", input=source, report=report).summary.exit_status == 1
    assert run(tmp_path, "audit", input=source, baseline=report).summary.exit_status == 0
    assert run(tmp_path, input=f"{source}/v[1]/inference.json").statuses == {"inference.json": "converted"}


def test_beam_options_for_s3_reach_the_worker_processes(tmp_path, local, monkeypatch):
    source, endpoint = upload(local[0], place("s3", tmp_path)), os.environ["AWS_ENDPOINT_URL"]
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    run_job(Job(mode="audit", input=source, report=tmp_path, workers=2, beam=[f"--s3_endpoint_url={endpoint}"]))
    assert {record.status for record in read_records(tmp_path)} == {"audited", "invalid"}


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_an_empty_prefix_and_a_missing_bucket_are_clear_errors(tmp_path, local, kind):
    with pytest.raises(ConfigError, match="no PIR program"):
        run(tmp_path, input=f"{kind}://fleet/nothing")
    with pytest.raises(ConfigError, match="absent"):
        run(tmp_path, input=upload(local[0], place(kind, tmp_path)), output=f"{kind}://absent/out")


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_a_new_export_replaces_the_old_and_the_latest_report_and_a_list_are_read_from_the_bucket(tmp_path, kind):
    source, output, reports = (place(kind, tmp_path) for _ in range(3))
    places = {"input": source, "output": output, "baseline": f"{reports}/{{latest}}"}
    for folder in ("a", "b"):
        place_model(tmp_path / "in" / folder)
    upload(tree(tmp_path / "in"), source)
    run(tmp_path, report=f"{reports}/2027-01-01", **places)
    place_model(tmp_path / "in/a", "3.0.0/model_mlp")
    upload(tree(tmp_path / "in") | {"list": b"a/inference.json"}, source)

    ran = run(tmp_path, report=f"{reports}/2027-01-02", models=f"{source}/list", **places)

    run(tmp_path)
    assert (download(output), ran.moved, ran.summary.baseline_note) == (tree(tmp_path / "out"), {}, None)


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_archives_a_conversion_in_place_and_its_undoing(tmp_path, kind):
    old = model_files("m") | {"a.tar": tar_of(model_files("det")), "b.zip": zip_of(model_files("rec"))}
    old |= {"v1/__model__": case_file("conv2d"), "v1/w": case_file("conv2d", "inference.pdiparams")}
    write_files(tmp_path / "in", old)
    run(tmp_path)
    source, output = upload(old, place(kind, tmp_path)), place(kind, tmp_path)

    for done in (0, 4):
        assert run(tmp_path, input=source, output=output).summary.already_done == done
    for done in (0, 4):
        assert run(tmp_path, input=source, output=None, in_place=True).summary.already_done == done

    assert download(source) == download(output) == tree(tmp_path / "out")
    assert (main(["undo", source]), download(source)) == (0, old)


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_an_object_that_somebody_else_wrote_stays(tmp_path, kind):
    source, output = upload(model_files("m"), place(kind, tmp_path)), place(kind, tmp_path)
    run(tmp_path, input=source, output=output)
    theirs = download(upload({"m/inference.json": b"theirs"}, output))
    assert (run(tmp_path, input=source, output=output).summary.statuses, download(output)) == ({"blocked": 1}, theirs)
