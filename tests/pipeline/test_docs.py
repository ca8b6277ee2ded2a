import re
import runpy
import shlex

import pytest

import pirlib
from pipelines.cli import main
from pirlib.patch.chain import PatchChain
from tests.support import ROOT, place_model

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert runpy.run_path(ROOT / "docs" / "generate.py")["regenerated"](text) == text, "run `make docs`"
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    program = place_model(tmp_path / "models", "3.3.1/model_cnn")
    monkeypatch.chdir(tmp_path)
    commands = [shlex.split(line, comments=True) for block in blocks("README.md", "sh") for line in block.splitlines()]

    assert [main(words[1:]) for words in commands if words[0] == "pirfleet"] == [0] * 5
    assert (tmp_path / "for-openvino" / "inference.pdmodel").exists()
    before, after = (pirlib.loads(path.read_bytes()) for path in (program, tmp_path / "for-3.0" / "inference.json"))
    assert any("strides" in d.message for d in pirlib.verify(before, release="3.0.0"))
    assert pirlib.verify(after, release="3.0.0") == []


def test_the_library_pages_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(blocks("docs/library.md", "python")), names)
    names["test_the_fleet_can_move_to_the_next_release"](tmp_path)
    assert (tmp_path / "summary.json").exists()


def test_the_patch_pages_example_compiles():
    (example,) = blocks("docs/patch-language.md", "yaml")
    assert len(PatchChain({"2.yaml": example.encode()}).upgrade(1, 2)) == 2
