"""`--in-place` and `undo`."""

import itertools
import os
import shutil
from contextlib import suppress

import pytest

import pirlib
from pipelines.cli import main
from pipelines.publishing.ledger import LEDGER
from pipelines.publishing.transaction import JOURNAL_SUFFIX
from pipelines.storage.local import LocalStore
from pirlib import Code, ConfigError
from tests.archives import members_of, model_files, tar_of
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import place_model, saved, tree

OLD = saved("3.0.0/model_cnn")
NEW = pirlib.convert(OLD, to="3.3.1").data
LEGACY, WEIGHTS = case_file("conv2d"), case_file("conv2d", "inference.pdiparams")
TRANSLATION = pirlib.convert(LEGACY, to="3.3.1").data
MODELS = {
    "program": model_files("m") | {"m/.env": b"KEY=1"},
    "translation": {"v2/inference.pdmodel": LEGACY, "v2/inference.pdiparams": WEIGHTS},
    "joined weights": {"v1/__model__": LEGACY, "v1/__params__": WEIGHTS},
    "archive": {"det.tar": tar_of(model_files("det"))},
}
FLEET = {name: data for files in MODELS.values() for name, data in files.items()}


def in_place(home, runner=run_steps, **fields):
    return runner(home, output=None, in_place=True, **fields)


def undo(home):
    return main(["undo", str(home / "in")])


def models_in(home):
    return {path: data for path, data in tree(home / "in").items() if ".pirfleet" not in path}


def test_only_programs_change_and_undo_restores_every_byte(tmp_path, capsys):
    write_files(tmp_path / "in", FLEET)
    program, weights = tmp_path / "in/m/inference.json", tmp_path / "in/m/inference.pdiparams"
    program.chmod(0o440)
    before = weights.stat()

    ran = in_place(tmp_path, run, workers=2)

    after = tree(tmp_path / "in")
    assert members_of(after.pop("det.tar"))[0][1] == NEW
    added = {"v2/inference.json": TRANSLATION, "v1/inference.json": TRANSLATION, "v1/inference.pdiparams": WEIGHTS}
    assert after | MODELS["archive"] == FLEET | added | {"m/inference.json": NEW}
    assert (ran.summary.statuses, weights.stat().st_ctime_ns) == ({"converted": 4}, before.st_ctime_ns)
    assert (program.stat().st_mode & 0o777, [note for note in ran.summary.notes() if "Left" in note]) == (0o440, [])
    for _ in range(2):
        assert (in_place(tmp_path).summary.already_done, tree(tmp_path / "in")["m/inference.json"]) == (4, NEW)

    assert (undo(tmp_path), capsys.readouterr().out) == (0, "Restored 2 files, and removed 3.\n")
    assert (tree(tmp_path / "in"), (tmp_path / "in" / LEDGER).exists()) == (FLEET, False)
    assert (program.stat().st_mode & 0o777, undo(tmp_path)) == (0o440, 2)


def test_each_conversion_is_undone_in_turn(tmp_path, capsys):
    program = place_model(tmp_path / "in")
    in_place(tmp_path)
    in_place(tmp_path, target="3.1.1")
    assert (undo(tmp_path), program.read_bytes(), "earlier conversion remains" in capsys.readouterr().out) == (
        0,
        NEW,
        True,
    )
    assert (undo(tmp_path), program.read_bytes()) == (0, OLD)


def test_a_file_that_has_changed_since_is_left_and_its_original_kept(tmp_path, capsys):
    write_files(tmp_path / "in", FLEET)
    in_place(tmp_path)
    edits = {"m/inference.json": b"mine", "v1/inference.json": b"mine"}
    write_files(tmp_path / "in", edits)
    assert (undo(tmp_path), tree(tmp_path / "in")) == (1, FLEET | edits | {"v1/inference.pdiparams": WEIGHTS})
    assert "Left m/inference.json, which has changed" in capsys.readouterr().out
    assert OLD in tree(tmp_path / "in" / LEDGER).values()


@pytest.mark.parametrize(("pattern", "data"), [("*-0", b"rot"), ("*.json", b"\0\0"), ("*.json", b'{"files": [{"path": "../x", "written": ""}]}')])  # fmt: skip
def test_a_damaged_ledger_costs_no_model(tmp_path, pattern, data):
    program = place_model(tmp_path / "in")
    in_place(tmp_path)
    (damaged,) = (tmp_path / "in" / LEDGER).rglob(pattern)
    damaged.write_bytes(data)
    assert (undo(tmp_path), program.read_bytes()) == (1, NEW)


def test_the_blobs_of_a_hugging_face_cache_stay_untouched(tmp_path):
    blobs = {f"blobs/{number}": data for number, data in enumerate(model_files("").values())}
    write_files(tmp_path / "in", blobs | {"snapshots/a": None, "snapshots/b": None})
    for snapshot, (number, name) in itertools.product("ab", enumerate(model_files(""))):
        (tmp_path / "in/snapshots" / snapshot / name).symlink_to(f"../../blobs/{number}")
    (tmp_path / "in/latest").symlink_to("snapshots/b")
    program = tmp_path / "in/snapshots/a/inference.json"

    assert in_place(tmp_path, run, workers=2).summary.results == {"ready": 3}
    assert (program.read_bytes(), program.with_suffix(".pdiparams").is_symlink()) == (NEW, True)
    assert blobs.items() <= tree(tmp_path / "in").items()
    assert (undo(tmp_path), os.readlink(program)) == (0, "../../blobs/0")


def test_nothing_is_written_through_a_link_out_of_the_input_or_over_another_program(tmp_path):
    outside = place_model(tmp_path / "outside")
    write_files(tmp_path / "in", MODELS["translation"] | {"v2/inference.json": OLD})
    (tmp_path / "in/linked").symlink_to(outside.parent)
    ran = in_place(tmp_path, exclude=["v2/inference.json"])
    assert ran.errors == {"linked/inference.json": [Code.STORAGE_ERROR], "v2/inference.pdmodel": [Code.WOULD_OVERWRITE]}
    assert outside.read_bytes() == (tmp_path / "in/v2/inference.json").read_bytes() == OLD


def test_a_dry_run_changes_nothing_and_an_output_is_refused(tmp_path):
    write_files(tmp_path / "in", FLEET)
    assert in_place(tmp_path, dry_run=True).summary.statuses == {"converted": 4}
    assert (tree(tmp_path / "in"), (tmp_path / "in" / LEDGER).exists()) == (FLEET, False)
    with pytest.raises(ConfigError, match="in place has no output"):
        run_steps(tmp_path, in_place=True)


class Death(BaseException):
    pass


def faulty(patch, home, count, *, is_fatal):
    """Fail the `count`th change below the input. The dead change nothing more. Return a list that then fills."""
    calls, struck = itertools.count(), []

    def guard(real, path_of):
        def guarded(*arguments):
            if f"{home}/in" in str(path_of(*arguments)) and (next(calls) == count or (is_fatal and struck)):
                struck.append(real)
                raise Death if is_fatal else OSError(28, "No space left on device")
            return real(*arguments)

        return guarded

    for method, place in (("write", 1), ("copy", 2), ("move", 2), ("remove", 1)):
        patch.setattr(LocalStore, method, guard(getattr(LocalStore, method), lambda *given, n=place: given[n]))
    patch.setattr(os, "fsync", guard(lambda _: None, lambda descriptor: os.readlink(f"/proc/self/fd/{descriptor}")))
    return struck


@pytest.mark.parametrize("is_fatal", [True, False], ids=["death", "full disk"])
@pytest.mark.parametrize("undoing", [False, True], ids=["convert", "undo"])
@pytest.mark.parametrize("old", MODELS.values(), ids=MODELS)
def test_a_fault_at_any_file_operation_leaves_the_model_old_or_new_and_loses_no_original(tmp_path, old, undoing, is_fatal):  # fmt: skip
    write_files(tmp_path / "whole/in", old)
    in_place(tmp_path / "whole")
    new = models_in(tmp_path / "whole")
    for count in itertools.count():
        home = tmp_path / str(count)
        shutil.copytree(tmp_path / "whole/in", home / "in") if undoing else write_files(home / "in", old)
        with pytest.MonkeyPatch.context() as patch, suppress(Death, pirlib.PirError, OSError):
            struck = faulty(patch, home, count, is_fatal=is_fatal)
            undo(home) if undoing else in_place(home)
        if not struck:
            break
        # Weights that no program reads yet are no model.
        assert models_in(home) in (old, new, old | {"v1/inference.pdiparams": WEIGHTS}), count
        if not undoing and count % 2:
            assert (in_place(home).summary.exit_status, models_in(home)) == (0, new), count
        assert (undo(home) in (0, 2), models_in(home)) == (True, old), count
    assert count >= 3


def test_all_is_on_the_disk_before_a_program_is_replaced(tmp_path, monkeypatch):
    """A power cut keeps only the contents, and the names in a folder, that were synced."""
    program = place_model(tmp_path / "in")
    synced, real_replace, unsafe = {}, os.replace, []

    def state(path):
        return sorted(os.listdir(path)) if os.path.isdir(path) else os.path.getsize(path)

    def replace(source, path):
        if path == str(program):
            needed = [source, *(tmp_path / "in" / LEDGER).rglob("*-*"), *(tmp_path / "in" / LEDGER).glob("**")]
            unsafe.append([each for each in needed if synced.get(os.stat(each).st_ino) != state(each)])
        real_replace(source, path)

    monkeypatch.setattr(
        os, "fsync", lambda file: synced.update({os.fstat(file).st_ino: state(f"/proc/self/fd/{file}")})
    )
    monkeypatch.setattr(os, "replace", replace)
    in_place(tmp_path)
    assert (unsafe, program.read_bytes()) == ([[]], NEW)


def test_a_journal_stays_until_the_new_names_are_on_the_disk(tmp_path, monkeypatch):
    write_files(tmp_path / "in", MODELS["joined weights"])
    folder, journals = tmp_path / "in/v1", []

    def fsync(file):
        if os.path.samestat(os.fstat(file), folder.stat()) and (folder / "inference.json").exists():
            journals.extend((tmp_path / "in").rglob(f"*{JOURNAL_SUFFIX}"))

    monkeypatch.setattr(os, "fsync", fsync)
    in_place(tmp_path)
    assert len(journals) == 1
