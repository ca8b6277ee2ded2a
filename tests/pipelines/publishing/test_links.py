"""Links in the input, hard links in the output, and disks that are not like the usual one."""

import errno
import os
import shutil
import subprocess

import pytest

from pipelines.publishing.destination import Destination
from pirlib import Code, ConfigError
from tests.archives import model_files
from tests.jobs import run, run_steps, write_files
from tests.support import PIRFLEET, place_model, saved, stamped, tree


def links_in(folder):
    return {path.relative_to(folder).as_posix(): os.readlink(path) for path in folder.rglob("*") if path.is_symlink()}


@pytest.fixture
def home(tmp_path):
    """Version 2 shares the weights of version 1, and is the latest."""
    write_files(tmp_path / "in", model_files("v1") | {"v2/inference.json": saved("3.0.0/model_cnn"), "v2/empty": None})
    (tmp_path / "in/v2/inference.pdiparams").symlink_to(tmp_path / "in/v1/inference.pdiparams")
    (tmp_path / "in/first").symlink_to("v1")
    return tmp_path


LINKS = {"first": "v1", "v2/inference.pdiparams": "../v1/inference.pdiparams"}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_link_within_the_input_stays_a_link(home, workers):
    (home / "in/a-latest").symlink_to("v2")
    for done in (2, 4):  # Behind a linked folder, nothing is ever written.
        ran = run(home, workers=workers)
        assert (ran.summary.statuses, links_in(home / "out")) == ({"converted": 4}, LINKS | {"a-latest": "v2"})
        assert ran.summary.already_done == done


def test_links_follow_the_input(home):
    run_steps(home)
    place_model(home / "in/v3", "3.0.0/model_mlp")
    (home / "in/first").unlink()
    (home / "in/first").symlink_to("v3")
    assert (run_steps(home).errors, links_in(home / "out")) == ({}, LINKS | {"first": "v3"})

    for link in LINKS:
        (home / "in" / link).unlink()
    write_files(home / "in", model_files("first") | model_files("v2"))
    assert (run_steps(home).errors, links_in(home / "out")) == ({}, {})
    assert tree(home / "out/first") == tree(home / "out/v1") != tree(home / "out/v3")


@pytest.mark.parametrize("exclude", [["v1"], []], ids=["excluded", "refused"])
def test_a_link_to_what_is_not_written_becomes_a_file(home, exclude):
    if not exclude:
        (home / "in/v1/inference.json").write_bytes(stamped(saved("3.0.0/model_cnn"), 5))
    assert run_steps(home, exclude=exclude).statuses["v2/inference.json"] == "converted"
    assert links_in(home / "out") == {}
    assert (home / "out/v2/inference.pdiparams").read_bytes() == (home / "in/v1/inference.pdiparams").read_bytes()


def test_what_is_private_stays_behind_and_is_counted(tmp_path):
    place_model(tmp_path / "in/m")
    place_model(tmp_path / "shared/deep/model")
    private = "in/m/.env", "in/m/inference.inputs.npz", "in/m/inference.inputs/1.npz", "data/customers.json"
    write_files(tmp_path, dict.fromkeys(private, b""))
    (tmp_path / "in/m/train").symlink_to(tmp_path / "data")
    (tmp_path / "in/team").symlink_to(tmp_path / "shared")

    ran = run_steps(tmp_path)

    assert tree(tmp_path / "out").keys() == (model_files("m") | model_files("team/deep/model")).keys()
    inputs = ["m/inference.inputs", "m/inference.inputs.npz"]
    assert ran.left_behind == {"hidden": ["m/.env"], "outside": ["m/train"], "inputs": inputs}
    assert (len(list(ran.summary.notes())), ran.summary.hidden_folders) == (3, [])
    run_steps(tmp_path, include_hidden=True)
    assert (tmp_path / "out/m/.env").exists()


def test_link_makes_unchanged_files_hard_links(tmp_path):
    write_files(tmp_path / "in", model_files("old") | model_files("new", "3.3.1/model_mlp") | {"notes": b""})
    (tmp_path / "in/old/inference.pdiparams").chmod(0o400)
    before = tree(tmp_path / "in")
    run_steps(tmp_path)
    assert run_steps(tmp_path, link=True).errors == {}
    copies = [name for name in before if not (tmp_path / "in" / name).samefile(tmp_path / "out" / name)]
    assert (copies, tree(tmp_path / "in")) == (["old/inference.json"], before)
    assert (tmp_path / "in/old/inference.pdiparams").stat().st_mode & 0o777 == 0o400


def test_link_is_refused_where_it_cannot_be(home, monkeypatch):
    with pytest.raises(ConfigError, match="a bucket has no hard links"):
        run_steps(home, output="s3://fleet/out", link=True)
    with pytest.raises(ConfigError, match="another file system"):
        run_steps(home, output="/proc/out", link=True)
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    assert "leave out --link" in run_steps(home, link=True).records["v1/inference.json"].diagnostics[0].message


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("is_blind", [True, False])
def test_paths_that_the_disk_cannot_tell_apart_are_refused(tmp_path, monkeypatch, is_blind):
    folders = "Det/v1", "det/v1", "caf\xe9", "cafe\u0301", "other"
    for folder in folders:
        place_model(tmp_path / "in" / folder)
    write_files(tmp_path / "in", {"README": b"1", "readme": b"2"})
    if is_blind:
        monkeypatch.setattr(Destination, "confuses", lambda *_: True)
    clashing = [*(f"{folder}/inference.json" for folder in folders[:4]), "README", "readme"]
    assert run_steps(tmp_path).errors == {path: [Code.PATH_CLASH] for path in clashing if is_blind}
    assert "Det/v1/inference.json" not in run_steps(tmp_path, exclude=["det"]).errors


def test_a_disk_that_cannot_clone_copies_and_one_that_cannot_rename_is_refused(home, monkeypatch):
    monkeypatch.setattr(os, "copy_file_range", failing(errno.EXDEV))
    run_steps(home)
    assert tree(home / "out")["v1/inference.pdiparams"] == tree(home / "in")["v1/inference.pdiparams"]
    monkeypatch.setattr("pathlib.Path.replace", failing(errno.ENOSYS))
    with pytest.raises(ConfigError, match="cannot be renamed"):
        run_steps(home)


def in_a_namespace(home, script):
    command = ["unshare", "--mount", "--map-root-user", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*command, "mount -t tmpfs none ."], cwd=home).returncode:
        pytest.skip("needs mount namespaces")
    return subprocess.run([*command, script, PIRFLEET], cwd=home, capture_output=True, text=True)


def test_another_disk_may_be_mounted_below_the_output(tmp_path):
    place_model(tmp_path / "in/m")
    place_model(tmp_path / "next/m", "3.3.1/model_mlp")
    script = (
        'mkdir -p out/m; mount -t tmpfs none out/m; "$0" convert in out; "$0" convert next out; diff -r next/m out/m'
    )
    done = in_a_namespace(tmp_path, script)
    assert done.returncode == 0, done.stdout + done.stderr
