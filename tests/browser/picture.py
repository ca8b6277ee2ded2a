"""Take the README's picture of the page. Usage: python -m tests.browser.picture"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import pipelines
from pipelines.discovery.patterns import Selection
from pipelines.report.baseline import BaselineEntry
from pipelines.report.render.commands import Invocation
from tests.browser.conftest import QUIET
from tests.browser.fleet import BLOCKED, place_oddities
from tests.browser.reading import write_report
from tests.jobs import run_steps
from tests.support import CASES, CORPUS, ROOT, place_model

SHOWN_INPUT = "/srv/models"


def audit_samples(home):
    """Return the records of two nights. Models without parameters are left out, as no real fleet has many."""
    models = home / "in"
    for case in CASES:
        if (CORPUS / case / "inference.pdiparams").exists():
            place_model(models / case, case)
    place_oddities(models)
    for name, case in {
        "search/ranker": "3.0.0/model_mlp",
        "search/embedder": BLOCKED,
        "retired/tagger": BLOCKED,
    }.items():
        place_model(models / name, case)
    place_model(models / "ocr/empty")
    before = run_steps(home, "audit").records

    shutil.rmtree(models / "retired")
    place_model(models / "search/ranker", BLOCKED)
    (models / "ocr/empty/inference.json").write_bytes(b"")
    place_model(models / "search/embedder", "3.0.0/model_mlp")
    place_model(models / "search/reranker", "3.0.0/model_transformer")
    return before.values(), run_steps(home, "audit").records.values()


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        before, now = audit_samples(Path(scratch))
        job = pipelines.Job(mode="audit", input=SHOWN_INPUT)
        invocation = Invocation.of(job.input, Selection(), job, job.report)
        items = [*map(BaselineEntry.of, before), *now]
        report = write_report(Path(scratch, "shown"), items, has_baseline=True, invocation=invocation)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_context(offline=True, viewport={"width": 1240, "height": 1000}).new_page()
        page.goto((report / "index.html").as_uri())
        page.screenshot(path=ROOT / "docs" / "report.png")


if __name__ == "__main__":
    main()
