"""`--models`."""

import shutil

import pytest

from pipelines.cli import main
from pipelines.discovery.found import FoundModel
from pipelines.discovery.lists import listed_folder, place_in, read_list
from pipelines.discovery.patterns import Selection
from pipelines.discovery.search import Search, walk
from pipelines.storage import Storage
from pirlib import Code, ConfigError
from tests.archives import model_files, tar_of
from tests.jobs import run, run_steps, write_files
from tests.support import place_model, tree

LISTED = ["ocr v2/inference.json", "模型/inference.json"]
CLEAN = "".join(f"{entry}\n" for entry in LISTED)


def listing(home, *entries):
    (home / "list").write_text("".join(f"{entry}\n" for entry in entries))
    return home / "list"


def test_only_what_is_listed_is_converted_and_each_entry_is_accounted_for(tmp_path):
    for folder in ("a", "b", "team/c", "team/d", ".hidden/e"):
        place_model(tmp_path / "in" / folder)
    place_model(tmp_path / "out/earlier")
    write_files(tmp_path / "in", {"a/tokenizer/vocab.txt": b"a"})
    outside = "../elsewhere/inference.json"
    entries = "a/inference.json", "./a/inference.json", "team/", ".hidden/e/inference.json", "a/missing.json", outside

    ran = run(tmp_path, models=listing(tmp_path, *entries), fail_on="never")

    written = [f"{folder}/inference.json" for folder in (".hidden/e", "a", "team/c", "team/d")]
    assert ran.statuses == dict.fromkeys(written, "converted") | {outside: "error"}
    assert (ran.errors, ran.left_behind) == ({outside: [Code.MODEL_NOT_FOUND]}, {"gone": ["a/missing.json"]})
    assert (ran.summary.exit_status, ran.summary.stale_outputs) == (1, [])
    assert ("a/tokenizer/vocab.txt" in tree(tmp_path / "out"), (tmp_path / "out/b").exists()) == (True, False)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    home = tmp_path_factory.mktemp("registry")
    for folder, stem in (("nlp", "inference"), ("flat", "det"), ("flat", "rec"), ("jit", "m"), ("jit", "m.encode")):
        place_model(home / folder, stem=stem)
    place_model(home / "triton/1")
    others = "nlp/config.json nlp/tokenizer/vocab.txt nlp/.env flat/det.yml flat/labels.txt triton/config.pbtxt"
    write_files(home, dict.fromkeys(others.split(), b"{}") | {"det.tar": tar_of(model_files("det"))})
    return str(home)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("nlp/inference.pdiparams", ["nlp/inference.json"]),
        ("nlp/config.json", ["nlp/inference.json"]),
        ("nlp/tokenizer/vocab.txt", ["nlp/inference.json"]),
        ("nlp/deleted/merges.txt", ["nlp/inference.json"]),
        ("nlp/.env", []),
        ("flat/det.yml", ["flat/det.json"]),
        ("flat/rec.pdiparams.info", ["flat/rec.json"]),
        ("flat/deleted.pdiparams", []),
        ("flat/labels.txt", ["flat/det.json", "flat/rec.json"]),
        ("jit/m.encode.json", ["jit/m.encode.json", "jit/m.json"]),
        ("triton/config.pbtxt", []),
        ("det.tar", ["det.tar"]),
        ("det.tar/det/inference.pdiparams", ["det.tar"]),
        ("det.tar/det/inference.json", ["det.tar"]),
    ],
)
def test_any_file_of_a_model_stands_for_it(registry, entry, expected):
    folder, _, name = entry.rpartition("/")
    found = walk(Search(Storage(), Selection()).visit, [listed_folder(registry, folder, [name])])
    assert sorted(item.path for item in found if isinstance(item, FoundModel)) == expected


def test_a_deleted_model_is_gone_and_other_files_of_the_repository_are_ignored(tmp_path, monkeypatch):
    for folder in ("kept", "deleted"):
        place_model(tmp_path / "in" / folder)
    place_model(tmp_path / "elsewhere")
    run_steps(tmp_path, report=tmp_path / "before")
    shutil.rmtree(tmp_path / "in/deleted")
    monkeypatch.chdir(tmp_path / "out")  # Git spells paths from the top, wherever it runs.
    entries = "in/deleted/inference.json", "in/deleted/inference.pdiparams", "elsewhere/inference.json"

    ran = run(tmp_path, models=listing(tmp_path, *entries), baseline=tmp_path / "before")

    gone = ["deleted/inference.json"]
    assert (ran.summary.exit_status, ran.records) == (0, {})
    assert (ran.moved, ran.left_behind, ran.summary.stale_outputs) == ({"gone": gone}, {"gone": gone}, gone)


def test_an_empty_list_is_a_green_run_and_no_report_writes_none(tmp_path, monkeypatch, capsys):
    place_model(tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    assert main(["audit", "in", "--to", "3.3.1", "--models", str(listing(tmp_path)), "--no-report"]) == 0
    assert capsys.readouterr().out.strip() == "The list names no model of the input."
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "list"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n").replace("/", "\\"), "utf-16"),
        (CLEAN.replace("\n", "\r").rstrip(), "utf-8"),
        ("# tonight\n\n" + CLEAN.replace("\n", " \t\n\n  "), "utf-8"),
        ("".join(f'"{entry}"\n' for entry in LISTED), "utf-8"),
        ("".join(f"./{entry}\n" for entry in LISTED), "utf-8"),
        ("".join(f"in/{entry}\n" for entry in LISTED), "utf-8"),
        ("".join(f"{{home}}/in/{entry}\n" for entry in LISTED), "utf-8"),
        (CLEAN * 2, "utf-8"),
        ('in/ocr v2/inference.json\n"in/\\346\\250\\241\\345\\236\\213/inference.json"\n', "utf-8"),
    ],
)
def test_a_list_means_the_same_however_it_was_saved(tmp_path, monkeypatch, text, encoding):
    monkeypatch.chdir(tmp_path)
    root = str(tmp_path / "in")
    (tmp_path / "list").write_bytes(text.replace("{home}", str(tmp_path)).encode(encoding))
    assert [place_in(root, entry) for entry in read_list(Storage(), str(tmp_path / "list"), root)] == LISTED


@pytest.mark.parametrize(("content", "complaint"), [(None, "cannot read"), (b"PK\3\4\0\0\0", "is not text")])
def test_a_list_that_is_none_is_refused(tmp_path, content, complaint):
    write_files(tmp_path, {"list": content} if content else {})
    with pytest.raises(ConfigError, match=complaint):
        read_list(Storage(), str(tmp_path / "list"), str(tmp_path))
