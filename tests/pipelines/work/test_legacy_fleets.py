"""A translation is written beside its original."""

import errno
import io

import pytest

import pirlib
from pipelines.cli import main
from pipelines.storage.local import LocalStore
from pirlib import Code
from pirlib.serde.weights import check_weights, stored_parameters
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import codes, place_model, tree

PROGRAM, WEIGHTS = case_file("conv2d"), case_file("conv2d", "inference.pdiparams")
TRANSLATION = pirlib.convert(PROGRAM, to="3.3.1").data
AS_PIR = {"inference.json": TRANSLATION, "inference.pdiparams": WEIGHTS}


def file_for_each_variable():
    files, rest = {}, WEIGHTS
    for parameter in stored_parameters(pirlib.loads(TRANSLATION).walk()):
        size = next(n for n in range(len(rest) + 1) if not check_weights(io.BytesIO(rest[:n]), [parameter]))
        files[parameter.name], rest = rest[:size], rest[size:]
    assert len(files) > 1
    return files


def test_every_container_is_translated_and_a_second_run_changes_nothing(tmp_path):
    folders = {
        "v2": {"inference.pdmodel": PROGRAM, "inference.pdiparams": WEIGHTS, "inference.pdiparams.info": b"pickle"},
        "v1": {"__model__": PROGRAM, "__params__": WEIGHTS, "labels.txt": b"cat"},
        "v1-separate": {"__model__": PROGRAM} | file_for_each_variable(),
    }
    for folder, files in folders.items():
        write_files(tmp_path / "in" / folder, files)
    run_steps(tmp_path)
    inodes = {path: path.stat().st_ino for path in (tmp_path / "out").glob("v*/*")}

    ran = run(tmp_path, only_needed=True)

    assert {folder: tree(tmp_path / "out" / folder) for folder in folders} == {f: folders[f] | AS_PIR for f in folders}
    assert ran.statuses == dict.fromkeys(("v1-separate/__model__", "v1/__model__", "v2/inference.pdmodel"), "converted")
    assert {(r.legacy_version, r.file_version, len(r.diagnostics)) for r in ran.records.values()} == {
        (2006002, None, 0)
    }
    assert (ran.summary.file_versions, ran.summary.stale_outputs) == ({"legacy": 3}, [])
    assert {path: path.stat().st_ino for path in (tmp_path / "out").glob("v*/*")} == inodes


@pytest.mark.parametrize(
    "files", [{"m.pdmodel": PROGRAM, "m.pdiparams": WEIGHTS}, {"__model__": PROGRAM, "w": WEIGHTS}]
)
def test_a_translation_can_be_given_a_name(tmp_path, files):
    write_files(tmp_path / "in", files)
    run(tmp_path, input=tmp_path / "in" / next(iter(files)), output=tmp_path / "out/inference.json")
    assert AS_PIR.items() <= tree(tmp_path / "out").items()


@pytest.mark.parametrize(
    "files",
    [
        {"__model__": PROGRAM, "__params__": WEIGHTS, "inference.pdiparams": b"of another model"},
        {"inference.json": PROGRAM, "inference.pdiparams": WEIGHTS},
    ],
)
def test_no_translation_takes_the_place_of_a_file_of_the_input(tmp_path, files):
    write_files(tmp_path / "in", files)
    ran = run_steps(tmp_path)
    assert (ran.errors, ran.summary.exit_status) == ({next(iter(files)): [Code.PATH_CLASH]}, 1)
    assert not any(tree(tmp_path / "out").values())


def test_what_cannot_be_translated_is_copied_if_waived_and_an_earlier_translation_is_reported(tmp_path):
    write_files(tmp_path / "in", {"m.pdmodel": case_file("avg_pool2d")})
    run_steps(tmp_path)
    write_files(tmp_path / "in", {"m.pdmodel": case_file("iou_similarity")})
    ran = run_steps(tmp_path, allow=[Code.LEGACY_OPERATOR])
    record = ran.records["m.pdmodel"]
    assert (record.status, record.diagnostics[-1].code, ran.summary.exit_status) == ("skipped", Code.STALE_OUTPUT, 0)
    assert (tmp_path / "out/m.pdmodel").read_bytes() == case_file("iou_similarity")


def test_inspect_and_diff_show_the_translation(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"m/__model__": PROGRAM, "m/__params__": WEIGHTS, "odd.pdmodel": case_file("iou_similarity")})
    statuses = [
        main(words)
        for words in (["inspect", "m/__model__"], ["diff", "m/__model__", "m/__model__"], ["inspect", "odd.pdmodel"])
    ]
    text = "".join(capsys.readouterr())
    assert statuses == [0, 0, 2]
    assert [
        part for part in ("saved by      2.6.2", "they match, in 1 file", "cannot be translated") if part not in text
    ] == []


def test_a_folder_that_lost_one_variable_and_changed_another_is_not_mixed_with_the_earlier(tmp_path):
    files = file_for_each_variable()
    write_files(tmp_path / "in", {"__model__": PROGRAM} | files)
    run_steps(tmp_path)
    earlier = tree(tmp_path / "out")
    *_, changed, lost = files
    (tmp_path / "in" / lost).unlink()
    write_files(tmp_path / "in", {changed: files[changed][:-1] + b"\1"})
    assert (run_steps(tmp_path).errors, tree(tmp_path / "out")) == ({"__model__": [Code.WEIGHTS_KEPT]}, earlier)


def test_converting_the_output_again_gives_no_warning(tmp_path):
    write_files(tmp_path / "in", {"inference.pdmodel": PROGRAM} | AS_PIR)
    assert run_steps(tmp_path, fail_on="warning").summary.exit_status == 0


def test_a_leftover_program_goes_with_the_weights_that_it_read_or_not_at_all(tmp_path):
    write_files(tmp_path / "in", {"inference.pdmodel": PROGRAM, "inference.pdiparams": WEIGHTS})
    run_steps(tmp_path)
    earlier = tree(tmp_path / "out")
    (tmp_path / "in/inference.pdmodel").unlink()
    name = place_model(tmp_path / "in", "3.3.1/model_mlp").name
    real_move, faults = LocalStore.move, [OSError(errno.ENOSPC, "No space left on device")]

    def move(store, source, path):
        if faults and path.endswith(f"out/{name}"):
            raise faults.pop()
        real_move(store, source, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalStore, "move", move)
        assert (run_steps(tmp_path).summary.exit_status, tree(tmp_path / "out")) == (1, earlier)

    ran = run_steps(tmp_path, runtime="executor")

    assert (ran.summary.exit_status, tree(tmp_path / "out")) == (0, tree(tmp_path / "in"))
    assert codes(ran.records[name].diagnostics, "info") == [Code.STALE_OUTPUT]


def test_what_cannot_be_translated_is_not_written_under_a_json_name(tmp_path):
    write_files(tmp_path / "in", {"m.pdmodel": case_file("iou_similarity")})
    ran = run(tmp_path, input=tmp_path / "in/m.pdmodel", output=tmp_path / "out/x.json")
    assert (ran.statuses, ran.summary.exit_status, tree(tmp_path / "out")) == ({"m.pdmodel": "blocked"}, 1, {})
