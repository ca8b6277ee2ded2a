import re
import runpy
import shlex

import pytest

import pirlib
from pipelines import load_job
from pipelines.cli import main
from pipelines.cli.arguments import parse
from pipelines.cli.jobs import job_from_flags
from pirlib.patch.chain import PatchChain
from pirlib.views.explanations import explain
from tests.support import ROOT, place_model

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "CHANGELOG.md"]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_generated_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert runpy.run_path(ROOT / "docs" / "generate.py")["regenerated"](text) == text, "run `make docs`"
    assert [link for link in re.findall(r"\]\(([^)]+)", text) if not leads_somewhere(link, page)] == []


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
    anchors = [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
    return anchor in anchors if anchor else target.exists()


def test_the_users_path_stays_short():
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").glob("*.md") if page.name != "development.md")]
    assert sum(len(page.read_text().split()) for page in pages) <= 12_000


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    program = place_model(tmp_path / "models", "3.3.1/model_cnn")
    monkeypatch.chdir(tmp_path)
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    cures = re.findall(r"(?m)^\| `(.*?)` \|.*\| `(pirfleet .*)` \|$", (ROOT / "README.md").read_text())
    commands = [shlex.split(line, comments=True) for line in (*lines, *(command for _, command in cures))]

    assert [main([*words[1:], "--workers=1"]) for words in commands if words[0] == "pirfleet"] == [
        1,
        0,
        0,
        0,
        0,
        0,
    ]  # The audit finds work to do.
    assert [error for error, _ in cures if "pirfleet convert" not in explain(error)[0][0].remedy] == []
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
    names["test_the_fleet_in_a_process_of_its_own"](tmp_path / "apart")
    assert (tmp_path / "apart" / "summary.json").exists()
    assert [op.name for op in pirlib.loads(names["with_softmax"]).walk()][-2:] == ["pd_op.softmax", "pd_op.fetch"]


def test_the_jobs_pages_file_and_flags_are_the_same_job(tmp_path):
    (tmp_path / "job.yaml").write_text(blocks("docs/jobs.md", "yaml")[0])
    flags = shlex.split(blocks("docs/jobs.md", "sh")[0].splitlines()[1], comments=True)[1:]
    from_file, from_flags = load_job(tmp_path / "job.yaml"), job_from_flags(parse(flags))
    for setting in ("mode", "target", "exclude", "exact"):
        assert getattr(from_file, setting) == getattr(from_flags, setting)


def test_the_patch_pages_example_compiles():
    (example,) = blocks("docs/reference/patch-language.md", "yaml")
    assert len(PatchChain({"2.yaml": example.encode()}).upgrade(1, 2)) == 2
