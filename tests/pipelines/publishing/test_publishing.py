"""Publishing is a transaction: the output has the earlier model or the new one, and the input is never touched."""

import errno
import itertools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import pirlib
from pipelines.publishing import transaction
from pipelines.publishing.claims import claimed
from pipelines.storage import STAGING, Storage
from pipelines.storage.local import LocalStore, prune
from pirlib import Code, ConfigError
from tests.jobs import run_steps, write_files
from tests.support import LFS_POINTER, ODD_FILES, PIRFLEET, codes, place_model, saved, stamped, tree

OLD, NEW = "3.0.0/model_mlp", "3.0.0/model_cnn"
PROGRAM = "m/inference.json"


def export(home, case):
    write_files(home / "in/m", {"labels.txt": case.encode(), f"tokenizer/{case[-3:]}.txt": b"words"})
    return place_model(home / "in/m", case)


@pytest.fixture
def earlier(tmp_path):
    """The output of an earlier export, which a new one has since replaced in the input."""
    export(tmp_path, OLD)
    run_steps(tmp_path)
    export(tmp_path, NEW)
    return tree(tmp_path / "out")


def files(folder):
    return {path: data for path, data in tree(folder).items() if data is not None}


def failing_at(monkeypatch, method, count, error):
    """Fail the `count`th time that the output is changed in this way, and return a list that then fills."""
    real, calls, struck = getattr(LocalStore, method), itertools.count(), []

    def faulty(store, path, *arguments):
        if "/out/" in (arguments[0] if method == "copy" else path) and next(calls) == count:
            struck.append(path)
            raise error
        return real(store, path, *arguments)

    monkeypatch.setattr(LocalStore, method, faulty)
    return struck


@pytest.mark.parametrize(
    ("method", "count"),
    [(method, n) for method, count in (("write", 2), ("copy", 3), ("move", 8)) for n in range(count)],
)
def test_a_full_disk_at_any_step_keeps_the_earlier_model_whole(tmp_path, earlier, monkeypatch, method, count):
    struck = failing_at(monkeypatch, method, count, OSError(errno.ENOSPC, "No space left on device"))
    ran = run_steps(tmp_path)
    assert (len(struck), ran.errors, tree(tmp_path / "out")) == (1, {PROGRAM: [Code.STORAGE_ERROR]}, earlier)


@pytest.mark.parametrize("count", range(8))
def test_after_a_death_at_any_step_no_program_is_beside_other_weights_and_the_next_job_restores_it(
    tmp_path, earlier, count
):
    with pytest.MonkeyPatch.context() as patch:
        failing_at(patch, "move", count, SystemExit())
        patch.setattr(transaction, "recover", lambda *_: None)  # The dead tidy nothing.
        patch.setattr("pipelines.jobs.running.tidy", lambda *_: None)
        with pytest.raises(SystemExit):
            run_steps(tmp_path)
    left = files(tmp_path / "out")
    assert PROGRAM not in left or earlier.items() <= left.items()

    (tmp_path / "in" / PROGRAM).write_text("")
    run_steps(tmp_path)
    assert tree(tmp_path / "out") == earlier


@pytest.mark.parametrize(("rewrites", "errors"), [(1, [Code.WEIGHTS_CUT_SHORT]), (9, [Code.INPUT_CHANGED])])
def test_what_is_published_is_what_was_checked(tmp_path, earlier, monkeypatch, rewrites, errors):
    weights, real_convert, remaining = tmp_path / "in/m/inference.pdiparams", pirlib.convert, iter(range(rewrites))
    whole = weights.read_bytes()

    def convert_while_an_exporter_runs(data, **options):
        outcome = real_convert(data, **options)
        if (number := next(remaining, None)) is not None:
            weights.write_bytes(whole[:-8] if rewrites == 1 else whole[:-1] + bytes([number]))
        return outcome

    monkeypatch.setattr(pirlib, "convert", convert_while_an_exporter_runs)
    assert (run_steps(tmp_path).errors, tree(tmp_path / "out")) == ({PROGRAM: errors}, earlier)


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("name", ["inference.pdiparams", "labels.txt"])
def test_an_lfs_pointer_replaces_no_real_file(tmp_path, earlier, name, dry_run):
    (tmp_path / "in/m" / name).write_bytes(LFS_POINTER)
    assert (run_steps(tmp_path, dry_run=dry_run).errors, tree(tmp_path / "out")) == (
        {PROGRAM: [Code.WEIGHTS_KEPT]},
        earlier,
    )


def test_a_new_program_without_weights_is_not_put_beside_the_old_ones(tmp_path, earlier):
    (tmp_path / "in/m/inference.pdiparams").unlink()
    assert (run_steps(tmp_path).errors, tree(tmp_path / "out")) == ({PROGRAM: [Code.WEIGHTS_KEPT]}, earlier)


@pytest.mark.parametrize("program", [stamped(saved(NEW), 5), None], ids=["refused", "gone"])
@pytest.mark.parametrize("has_twin", [True, False])
def test_new_weights_never_land_beside_the_earlier_program(tmp_path, earlier, program, has_twin):
    (tmp_path / "in" / PROGRAM).unlink()
    write_files(tmp_path / "in", {PROGRAM: program} if program else {})
    if has_twin:
        shutil.copy(ODD_FILES / "legacy.pdmodel", tmp_path / "in/m/inference.pdmodel")

    assert run_steps(tmp_path).summary.exit_status == 1
    model = [PROGRAM, "m/inference.pdiparams"]
    assert [tree(tmp_path / "out")[path] for path in model] == [earlier[path] for path in model]


def test_a_folder_in_the_place_of_a_new_file_keeps_the_earlier_model_whole(tmp_path, earlier):
    (tmp_path / "out/m/tokenizer/cnn.txt").mkdir()
    assert (run_steps(tmp_path).errors, files(tmp_path / "out")) == ({PROGRAM: [Code.STORAGE_ERROR]}, earlier)


def test_lack_of_memory_is_named(tmp_path, earlier, monkeypatch):
    monkeypatch.setattr(pirlib, "convert", lambda *_, **__: bytes(2**62))
    assert codes(run_steps(tmp_path).records[PROGRAM].diagnostics) == [Code.OUT_OF_MEMORY, Code.STALE_OUTPUT]


def test_a_file_that_the_input_links_to_is_not_overwritten(tmp_path, earlier):
    (tmp_path / "in" / PROGRAM).unlink()
    (tmp_path / "in" / PROGRAM).symlink_to(tmp_path / "out" / PROGRAM)
    place_model(tmp_path / "kept", OLD).with_suffix(".pdiparams").replace(tmp_path / "in/m/inference.pdiparams")
    assert run_steps(tmp_path, target="3.0.0").errors == {PROGRAM: [Code.STORAGE_ERROR]}
    assert tree(tmp_path / "out") == earlier


def test_an_output_of_hard_links_leaves_the_input_as_it_is(tmp_path):
    export(tmp_path, OLD).with_suffix(".pdiparams").chmod(0o400)
    shutil.copytree(tmp_path / "in", tmp_path / "out", copy_function=os.link)
    before = tree(tmp_path / "in")
    assert run_steps(tmp_path, overwrite=True).statuses == {PROGRAM: "converted"}
    assert (tree(tmp_path / "in"), (tmp_path / "in/m/inference.pdiparams").stat().st_mode & 0o777) == (before, 0o400)


@pytest.mark.parametrize(("source", "point"), [("in", "out"), ("in/m", "out"), ("in/m", "out/m"), (".", "out")])
def test_the_input_is_recognised_when_it_is_mounted_again(tmp_path, source, point):
    export(tmp_path, OLD)
    (tmp_path / point).mkdir(parents=True)
    alone = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    mount = f"mount --bind {source} {point}"
    if not shutil.which("unshare") or subprocess.run([*alone, mount], cwd=tmp_path).returncode:
        pytest.skip("needs mount namespaces")
    done = subprocess.run(
        [*alone, f'{mount} && "$0" convert in out', PIRFLEET], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "overlaps the input" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("input", "report"), [("in", "in/m"), ("in/m/inference.json", "in/m"), ("in", "link"), ("in", "out/m")]
)
def test_the_report_overwrites_no_file_of_the_input_nor_its_copy(tmp_path, input, report):
    export(tmp_path, OLD).with_name("summary.md").write_text("Model card")
    (tmp_path / "link").symlink_to("in/m")
    before = tree(tmp_path / "in")
    with pytest.raises(ConfigError, match=r"would overwrite the input's .*summary\.md"):
        run_steps(tmp_path, input=tmp_path / input, report=tmp_path / report)
    assert tree(tmp_path / "in") == before


@pytest.mark.parametrize("folder", ["out", "report"])
def test_a_second_job_on_the_same_folder_is_refused(tmp_path, earlier, folder):
    (tmp_path / "alias").symlink_to(folder)
    with claimed(Storage(), str(tmp_path / "alias")), pytest.raises(ConfigError, match="another job is writing"):
        run_steps(tmp_path)
    assert tree(tmp_path / "out") == earlier
    assert run_steps(tmp_path).summary.exit_status == 0


def test_writes_survive_workers_that_prune_the_staging_folder(tmp_path):
    def write_and_prune(number):
        Storage().put(b"x", f"{tmp_path}/{number}", str(tmp_path))
        prune(f"{tmp_path}/{STAGING}")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write_and_prune, range(2000)))
    assert len(files(tmp_path)) == 2000
