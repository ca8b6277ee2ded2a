"""Folders as they really are."""

import io
import json
import os
import shutil
import zipfile

import pytest

import pirlib
from pipelines.storage.local import LocalStore
from pirlib import Code, ConfigError
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import CORPUS, LFS_POINTER, codes, place_model, rewritten, saved, stamped, tree

CLEAN = saved("3.0.0/model_mlp")
WEIGHTS = (CORPUS / "3.0.0/model_mlp/inference.pdiparams").read_bytes()
UPGRADED = pirlib.convert(CLEAN, to="3.3.1").data
POOL = saved("3.0.0/max_pool2d")


def model(program=CLEAN, weights=WEIGHTS, name="inference.json"):
    return {name: program} | ({"inference.pdiparams": weights} if weights is not None else {})


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, "")
    return buffer.getvalue()


# The files of a folder, the first being the program; then its status and codes.
MISHAPS = {
    "clean": (model(), "converted", []),
    "bom": (model(b"\xef\xbb\xbf" + CLEAN), "converted", []),
    "pretty-crlf": (model(rewritten(CLEAN, indent=4).replace(b"\n", b"\r\n")), "converted", []),
    "utf-16": (model(CLEAN.decode().encode("utf-16")), "converted", []),
    "header-last": (model(json.dumps(dict(reversed(json.loads(CLEAN).items()))).encode()), "converted", []),
    "upper-case": ({"MODEL.JSON": CLEAN, "MODEL.PDIPARAMS": WEIGHTS}, "converted", ["predictor-wrong-extension"]),
    "dotted-stem": (
        {"m.v1.2.json": CLEAN, "m.v1.2.pdiparams": WEIGHTS, "m.v1.2.pdiparams.info": b"i"},
        "converted",
        [],
    ),
    "sp ace [1] 模型 %#?*": (model(), "converted", []),
    "with-config": (
        model()
        | {
            "config.json": b"{}",
            "inference.yml": b"a: 1",
            "data.json": LFS_POINTER,
            "log.json": b"",
            "rows.json": b"{}\n{}",
        },
        "converted",
        [],
    ),
    "with-other-archives": (model() | {"data.zip": zipped("a.png"), "cut.tar.gz": b"\x1f\x8b\x08"}, "converted", []),
    "json-named-pdmodel": (model(name="inference.pdmodel"), "converted", ["predictor-wrong-extension"]),
    "no-parameters": (model(POOL, None), "converted", []),
    "no-weights": (model(weights=None), "converted", [Code.WEIGHTS_MISSING]),
    "lfs-weights": (model(weights=LFS_POINTER), "converted", [Code.WEIGHTS_LFS_POINTER]),
    "short-weights": (model(weights=WEIGHTS[:-8]), "invalid", [Code.WEIGHTS_CUT_SHORT]),
    "stamped-0": (model(stamped(POOL, 0), None), "converted", [Code.NIGHTLY_BUILD]),
    "stamped-4-body-1": (model(stamped(POOL, 4), None), "converted", [Code.STAMP_CONTRADICTED]),
    "stamped-5": (model(stamped(POOL, 5), None), "blocked", [Code.TOO_NEW]),
    "empty": (model(b""), "invalid", [Code.EMPTY_FILE]),
    "empty-under-any-name": ({"detector.json": b""}, "invalid", [Code.EMPTY_FILE]),
    "truncated": (model(CLEAN[:1500]), "invalid", [Code.CUT_SHORT]),
    "lfs-program": (model(LFS_POINTER), "invalid", [Code.LFS_POINTER]),
    "web-page": (model(b"<!DOCTYPE html>"), "invalid", [Code.WEB_PAGE]),
    "other-json-in-its-place": (model(b'{"layers": []}'), "invalid", [Code.NOT_A_PROGRAM]),
    "cut-archive": ({"det.zip": zipped("det/model.pdmodel")[:-30]}, "blocked", [Code.ARCHIVED_MODEL]),
    "lfs-archive": ({"det.tar": LFS_POINTER}, "invalid", [Code.LFS_POINTER]),
    "archive-in-its-place": (model(zipped("a.png")), "blocked", [Code.ARCHIVED_MODEL]),
}


@pytest.fixture(scope="module")
def mishaps(tmp_path_factory):
    """One run over all of them."""
    home = tmp_path_factory.mktemp("[home]")
    for folder, (files, _, _) in MISHAPS.items():
        (home / "in" / folder).mkdir(parents=True)
        for name, data in files.items():
            (home / "in" / folder / name).write_bytes(data)
            (home / "in" / folder / name).chmod(0o444)
    before = tree(home / "in")
    ran = run(home)
    assert (tree(home / "in"), len(ran.records)) == (before, len(MISHAPS))
    return home, {path.rpartition("/")[0]: record for path, record in ran.records.items()}


@pytest.mark.parametrize("folder", MISHAPS)
def test_each_kind_of_folder(mishaps, folder):
    (home, records), (files, status, expected_codes) = mishaps, MISHAPS[folder]
    record, written = records[folder], tree(home / "out" / folder)

    assert (record.status, codes(record.diagnostics)) == (status, expected_codes)
    assert all(d.message and d.remedy for d in record.diagnostics)
    if status in ("invalid", "blocked"):
        assert written == {}
    elif status == "converted":
        name = record.path.rpartition("/")[2]
        expected = pirlib.convert(POOL, to="3.3.1").data if b"pool2d" in files[name] else UPGRADED
        assert written == files | {name: expected}
    else:
        assert written == files


def test_several_programs_share_a_folder_and_a_refused_one_leaves_its_files_behind(tmp_path):
    place_model(tmp_path / "in", "3.0.0/model_mlp", "model")
    place_model(tmp_path / "in", "3.0.0/model_cnn", "model.lower")
    place_model(tmp_path / "in", "3.0.0/model_cnn", "broken").write_bytes(CLEAN)
    (tmp_path / "in" / "labels.txt").write_text("cat")

    assert run_steps(tmp_path).statuses == {
        "broken.json": "invalid",
        "model.json": "converted",
        "model.lower.json": "converted",
    }
    assert sorted(tree(tmp_path / "out")) == [
        "labels.txt",
        "model.json",
        "model.lower.json",
        "model.lower.pdiparams",
        "model.pdiparams",
    ]


def test_links_are_followed_without_looping(tmp_path):
    program = place_model(tmp_path / "elsewhere")
    (tmp_path / "in" / "files").mkdir(parents=True)
    (tmp_path / "out").mkdir()
    links = {
        "in/folder": program.parent,
        "in/files/a.json": program,
        "in/files/a.pdiparams": program.with_suffix(".pdiparams"),
        "in/files/dangling.txt": "nowhere",
        "in/files/up": "..",
        "in/above": tmp_path,
        "in/self": "self",
        "elsewhere/back": tmp_path / "in",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)

    assert run_steps(tmp_path).statuses == {"files/a.json": "converted", "folder/inference.json": "converted"}
    assert not (tmp_path / "out" / "files" / "a.pdiparams").is_symlink()


def test_a_link_to_the_output_is_not_taken_for_input(tmp_path):
    place_model(tmp_path / "in" / "a")
    (tmp_path / "in" / "latest").symlink_to(tmp_path / "out")
    run_steps(tmp_path)
    assert list(run_steps(tmp_path).records) == ["a/inference.json"]


def test_a_broken_link_in_place_of_a_program_is_an_error_record(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "inference.json").symlink_to("nowhere")
    os.mkfifo(tmp_path / "in" / "pipe.json")
    (record,) = run_steps(tmp_path).records.values()
    assert (record.status, codes(record.diagnostics)) == ("error", [Code.STORAGE_ERROR])


def test_a_name_that_is_not_utf8_is_kept_and_reported_as_text(tmp_path):
    place_model(tmp_path / "in" / os.fsdecode(b"caf\xe9"))
    assert run_steps(tmp_path).statuses == {"caf\\xe9/inference.json": "converted"}
    assert sorted(os.listdir(os.fsencode(tmp_path / "out"))) == [b".pirfleet-ledger", b"caf\xe9"]


@pytest.mark.parametrize(
    ("options", "taken", "hidden"),
    [
        ({}, ["det", "ocr/rec", "ocr/v[1]"], [".git", "ocr/.cache"]),
        ({"include_hidden": True}, [".git", "det", "ocr/.cache", "ocr/rec", "ocr/v[1]"], []),
        ({"include": ["ocr/**"]}, ["ocr/rec", "ocr/v[1]"], [".git", "ocr/.cache"]),
        ({"include": ["**/.cache/**"]}, ["ocr/.cache"], [".git"]),
        ({"include": ["ocr/v[1]", "**/det/*.json"]}, ["det", "ocr/v[1]"], [".git", "ocr/.cache"]),
        ({"exclude": ["ocr"]}, ["det"], [".git"]),
    ],
)
def test_patterns_and_hidden_folders(tmp_path, options, taken, hidden):
    for folder in (".git", "det", "ocr/.cache", "ocr/rec", "ocr/v[1]"):
        place_model(tmp_path / "in" / folder)
    ran = run_steps(tmp_path, "audit", **options)
    assert (list(ran.records), ran.summary.hidden_folders) == ([f"{f}/inference.json" for f in taken], hidden)


def test_finding_no_program_is_an_error_that_mentions_hidden_folders(tmp_path):
    place_model(tmp_path / "in" / ".cache")
    shutil.copy(CORPUS / "verdicts.tsv", tmp_path / "in")
    with pytest.raises(ConfigError, match=r"no PIR program was found.*\.cache"):
        run(tmp_path)
    assert not (tmp_path / "out").exists()


def test_what_cannot_be_read_and_is_no_model_stops_nothing(tmp_path, monkeypatch):
    write_files(tmp_path / "in", {"__model__": case_file("conv2d"), "w": case_file("conv2d", "inference.pdiparams"), "key": b""})  # fmt: skip
    run_steps(tmp_path, "audit", report=tmp_path / "reports/2020-01-01")
    (tmp_path / "reports/lost+found").mkdir()
    for method in ("open", "look_up"):
        real = getattr(LocalStore, method)

        def denying(store, path, *more, real=real):
            if path.endswith(("/key", "/lost+found")):
                raise PermissionError(13, "Permission denied", path)
            return real(store, path, *more)

        monkeypatch.setattr(LocalStore, method, denying)
    summary = run_steps(tmp_path, "audit", baseline=tmp_path / "reports/{latest}").summary
    assert (summary.statuses, summary.baseline_note) == ({"audited": 1}, None)
