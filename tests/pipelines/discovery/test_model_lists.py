"""`--models`."""

import pytest

from pipelines.discovery.lists import place_in, read_list
from pipelines.storage import Storage
from pirlib import Code, ConfigError
from tests.jobs import run, write_files
from tests.support import place_model, tree

LISTED = ["ocr v2/inference.json", "模型/inference.json"]
CLEAN = "".join(f"{entry}\n" for entry in LISTED)


def test_only_what_is_listed_is_converted_and_each_entry_has_a_record(tmp_path):
    for folder in ("a", "b", "team/c", "team/d", ".hidden/e"):
        place_model(tmp_path / "in" / folder)
    place_model(tmp_path / "out/earlier")
    write_files(tmp_path / "in", {"a/tokenizer/vocab.txt": b"a"})
    missing = ["../elsewhere/inference.json", "a/missing.json", "gone/inference.json"]
    (tmp_path / "list").write_text(
        "\n".join(["a/inference.json", "./a/inference.json", "team/", ".hidden/e/inference.json", *missing])
    )

    ran = run(tmp_path, models=tmp_path / "list", fail_on="never")

    written = [f"{folder}/inference.json" for folder in (".hidden/e", "a", "team/c", "team/d")]
    assert ran.statuses == dict.fromkeys(written, "converted") | dict.fromkeys(missing, "error")
    assert ran.errors == {path: [Code.MODEL_NOT_FOUND] for path in missing}
    assert (ran.summary.exit_status, ran.summary.stale_outputs) == (1, [])
    assert ("a/tokenizer/vocab.txt" in tree(tmp_path / "out"), (tmp_path / "out/b").exists()) == (True, False)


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
