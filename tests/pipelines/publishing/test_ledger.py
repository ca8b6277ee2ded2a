"""An output remembers what was written there: a rerun is cheap, and nobody else's file is replaced."""

import os
import shutil

import pytest

import pirlib
from pipelines.publishing.ledger import LEDGER
from pipelines.storage.local import LocalStore
from pipelines.work import reruns
from pirlib import Code, ConfigError
from tests.archives import model_files, tar_of
from tests.jobs import run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import place_model, saved, tree

PROGRAM, WEIGHTS = "m/inference.json", "m/inference.pdiparams"


@pytest.fixture
def home(tmp_path):
    write_files(tmp_path / "in", model_files("m") | {"data.bin": b"loose", "m/labels.txt": b"cat"})
    run_steps(tmp_path)
    return tmp_path


@pytest.fixture
def read(monkeypatch):
    """The names of the files that are opened."""
    names, real = [], LocalStore.open
    monkeypatch.setattr(
        LocalStore, "open", lambda s, path, *hints: names.append(os.path.basename(path)) or real(s, path)
    )
    return names


def sneak_into(path):
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("link", [False, True])
def test_a_rerun_opens_no_weights_converts_nothing_and_gives_the_same_records(tmp_path, monkeypatch, read, link):
    write_files(tmp_path / "in", model_files("m") | {"data.bin": b"loose", "det.tar": tar_of(model_files("det"))})
    first = run_steps(tmp_path, link=link)
    read.clear()
    monkeypatch.delattr(pirlib, "convert")
    again = run_steps(tmp_path, link=link)
    assert (again.records, first.summary.already_done, again.summary.already_done) == (first.records, 0, 2)
    assert {"inference.pdiparams", "data.bin"}.isdisjoint(read)
    assert "Already done, with nothing to write: 2 of 2 models." in again.summary.notes()


def test_another_target_compares_no_weights(home, monkeypatch):
    monkeypatch.setattr("pipelines.storage.Storage.holds", lambda _, file, __: file.path.endswith(".json") and False)
    inode = (home / "out" / WEIGHTS).stat().st_ino
    assert run_steps(home, target="3.1.1").summary.already_done == 0
    assert (home / "out" / WEIGHTS).stat().st_ino == inode


@pytest.mark.parametrize("side", ["in", "out"])
@pytest.mark.parametrize("name", [WEIGHTS, "data.bin"])
def test_no_change_is_missed(home, side, name):
    sneak_into(home / side / name)
    assert run_steps(home).summary.exit_status == 0
    assert (home / "out" / name).read_bytes() == (home / "in" / name).read_bytes()


def test_a_disk_without_a_reliable_time_of_change_is_compared_by_content(tmp_path, monkeypatch):
    monkeypatch.setattr("pipelines.storage.local._COARSE_NANOSECONDS", 1)
    weights = place_model(tmp_path / "in").with_suffix(".pdiparams")
    run_steps(tmp_path)
    sneak_into(weights)
    run_steps(tmp_path)
    assert (tmp_path / "out/inference.pdiparams").read_bytes() == weights.read_bytes()


def test_another_pirfleet_looks_again(home, monkeypatch):
    monkeypatch.setattr(reruns, "_own_checksum", lambda: "with a new rule")
    monkeypatch.setattr(pirlib, "convert", lambda *_, **__: 1 / 0)
    assert run_steps(home).errors == {PROGRAM: [Code.INTERNAL_ERROR]}


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(("name", "record"), [(PROGRAM, PROGRAM), ("m/labels.txt", PROGRAM), ("data.bin", "data.bin")])
def test_a_file_that_somebody_else_wrote_is_replaced_only_on_request(home, name, record, dry_run):
    ours = tree(home / "out")
    (home / "out" / name).write_bytes(b"somebody's work")
    assert run_steps(home, dry_run=dry_run).errors == {record: [Code.WOULD_OVERWRITE]}
    assert (home / "out" / name).read_bytes() == b"somebody's work"
    assert (run_steps(home, overwrite=True).errors, tree(home / "out")) == ({}, ours)


@pytest.mark.parametrize("page", [None, b"", b"\0" * 99, b"[]", b'{"version": 2}'])
def test_without_its_ledger_an_output_adopts_what_is_equal(home, page):
    def lose():
        for path in (home / "out" / LEDGER).rglob("*/*"):
            path.unlink() if page is None else path.write_bytes(page)

    lose()
    assert run_steps(home).summary.already_done == 1
    assert run_steps(home, target="3.1.1").errors == {}
    lose()
    assert run_steps(home).errors == {PROGRAM: [Code.WOULD_OVERWRITE]}


def test_files_stay_ours_when_the_output_is_copied_or_their_neighbours_change(home):
    shutil.copytree(home / "out", home / "copy", copy_function=shutil.copy)
    assert run_steps(home, output=home / "copy", target="3.1.1").errors == {}

    place_model(home / "in/m", stem="second")
    place_model(home / "in/m", "3.0.0/model_mlp").with_name("labels.txt").write_text("dog")
    assert (run_steps(home).errors, (home / "out/m/labels.txt").read_text()) == ({}, "dog")


def test_the_copy_of_an_original_does_not_replace_a_conversion(home):
    before = tree(home / "out")
    assert (run_steps(home, target="2.6").errors, tree(home / "out")) == ({PROGRAM: [Code.WOULD_OVERWRITE]}, before)
    run_steps(home, target="2.6", overwrite=True)
    assert (home / "out" / PROGRAM).read_bytes() == saved("3.0.0/model_cnn")


def test_modes_that_were_set_in_the_output_stay(home):
    modes = {"m": 0o700, WEIGHTS: 0o600}
    for path, mode in modes.items():
        (home / "out" / path).chmod(mode)
    run_steps(home, target="3.1.1")
    assert {path: (home / "out" / path).stat().st_mode & 0o777 for path in modes} == modes


def test_a_named_file_brings_no_neighbour_and_a_report_replaces_nobodys_page(tmp_path):
    old = {"__model__": case_file("conv2d"), "w": case_file("conv2d", "inference.pdiparams"), "README.md": b"old"}
    write_files(tmp_path, {f"in/{name}": data for name, data in old.items()} | {"site/index.html": b"mine"})
    run_steps(tmp_path, input=tmp_path / "in/__model__", output=tmp_path / "out/det.json")
    assert sorted(tree(tmp_path / "out")) == ["det.json", "det.pdiparams"]
    with pytest.raises(ConfigError, match=r"would overwrite .*index\.html"):
        run_steps(tmp_path, report=tmp_path / "site")


def test_a_journal_that_never_reached_the_disk_stops_nothing(home):
    write_files(home / "out", {".pirfleet-tmp/0.pirfleet-journal": bytes(200)})
    assert (run_steps(home).summary.exit_status, (home / "out/.pirfleet-tmp").exists()) == (0, False)
