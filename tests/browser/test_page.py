"""index.html in headless Chromium, which must be on PATH."""

import shutil
from datetime import date

import pytest
from msgspec import structs
from playwright.sync_api import expect, sync_playwright

import pirlib
from pipelines import Record
from pipelines.report.proof import Agreement, OutputEvidence, Proof, ProofResult
from pipelines.report.writer import ReportWriter
from pipelines.storage import Storage
from tests.jobs import run
from tests.support import CASES, CORPUS, place_model, saved

HOSTILE = "<img src=x onerror=alert(1)><!--<script>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=QUIET)


@pytest.fixture
def opened(browser):
    """Open a report offline. Any dialog, script error or second request fails the test."""
    page, events = browser.new_context(offline=True).new_page(), []
    for event in ("dialog", "pageerror", "request"):
        page.on(event, lambda _, event=event: events.append(event))

    def open_report(folder):
        page.goto((folder / "index.html").as_uri())
        return page

    yield open_report
    assert events == ["request"]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    home = tmp_path_factory.mktemp("audit")
    run(home, "audit", input=CORPUS, exclude=["*/kthvalue"], report=home / "before")
    return home / "report", run(home, "audit", input=CORPUS, baseline=home / "before")


def test_the_page_opens_with_the_answer_then_blockers_the_baseline_and_models(opened, audit):
    page, totals = opened(audit[0]), audit[1].summary.targets["3.3.1"]
    expect(page.locator("h1")).to_contain_text(
        f"On Paddle 3.3.1, {totals.as_is} of {len(CASES)} models run as they are"
    )
    expect(page.locator("h2")).to_have_text(
        ["By release", "Blockers", "Since the baseline", "Other findings", "Models"]
    )


def test_filtering(opened, audit):
    page, summary = opened(audit[0]), audit[1].summary
    page.fill("#search", "3.3.1/ ANTIALIAS")
    expect(page.locator(".path")).to_have_text(["3.3.1/new_interp_antialias/inference.json"])
    page.click("#rows summary")
    expect(page.locator(".detail")).to_contain_text("export with antialias=False")

    page.click('.bar button[data-release="3.0.0"][data-verdict="blocked"]')
    expect(page.locator("#rows > details")).to_have_count(summary.releases["3.0.0"].blocked)
    page.locator(".tally").first.click()
    expect(page.locator("#rows > details")).to_have_count(summary.findings[0].models)
    page.fill("#search", "")
    page.select_option("#verdict", "added")
    expect(page.locator("#count")).to_have_text(f"4 of {len(CASES)} models")


def test_a_phone_needs_no_sideways_scrolling(opened, audit):
    page = opened(audit[0])
    page.set_viewport_size({"width": 360, "height": 740})
    page.click("#rows summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_hostile_names_stay_text(opened, tmp_path):
    program = pirlib.loads(saved("3.0.0/model_mlp"))
    program.block.ops[-2].name = f"pd_op.</script>{HOSTILE}"
    program.block.ops[-2].attributes["struct_name"] = pirlib.Attribute(pirlib.AttrKind.STR, f"</script>{HOSTILE}")
    place_model(tmp_path / "in" / HOSTILE, "3.0.0/model_mlp").write_bytes(pirlib.dumps(program))
    place_model(tmp_path / "in" / f".{HOSTILE}")
    run(tmp_path, "audit")

    page = opened(tmp_path / "report")
    page.click("#rows summary")

    expect(page.locator(".path")).to_have_text(f"{HOSTILE}/inference.json")
    for shown in (".detail", ".finding", ".note"):
        expect(page.locator(shown)).to_contain_text(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_report_of_100000_models_draws_a_screenful_and_searches_all(opened, audit, tmp_path):
    kinds = list(audit[1].records.values())
    records = (
        structs.replace(kinds[n % len(kinds)], path=f"team{n % 50}/model-{n}/inference.json") for n in range(100_000)
    )
    writer, today = ReportWriter(Storage(), str(tmp_path), "run"), date(2027, 1, 1)
    writer.finish(writer.write_shard(0, records, today), today)

    page = opened(tmp_path)

    expect(page.locator("#count")).to_have_text("100,000 of 100,000 models")
    assert page.locator("*").count() < 5000
    assert (tmp_path / "index.html").stat().st_size < 6e6
    page.click("#more")
    expect(page.locator("#rows > details")).to_have_count(200)
    page.fill("#search", "model-99999/")
    expect(page.locator(".path")).to_have_text(["team49/model-99999/inference.json"])


def test_a_model_at_risk_has_a_mark_of_its_own_and_a_consumer_its_column(opened, tmp_path):
    program = place_model(tmp_path / "in", "3.0.0/model_mlp")
    program.rename(program.with_suffix(".JSON"))
    run(tmp_path, "audit", target=["3.2.2", "paddle2onnx-2.1"])

    page = opened(tmp_path / "report")
    page.click('.bar button[data-release="3.2.2"][data-verdict="at_risk"]')

    expect(page.locator(".heading .cells > span")).to_have_text(["3.2.2", "paddle2onnx-2.1"])
    expect(page.locator("#rows .mark").first).to_have_class("mark at_risk")


def test_the_page_counts_proofs_and_shows_their_evidence(opened, tmp_path):
    record = Record.of("a.json", pirlib.convert(saved("3.0.0/model_mlp"), to="3.3.1"))
    outputs = [OutputEvidence(HOSTILE, Agreement.SAME, 2.5e-7)]
    same = Proof(ProofResult.SAME, None, "3.0.0", "3.3.1", "predictor", False, None, 0, [{"x": [1, 6]}], outputs)
    unproved = structs.replace(record, path="b.json", proof=Proof(ProofResult.NOT_RUN, "it is random"))
    writer = ReportWriter(Storage(), str(tmp_path), "run")
    writer.finish(writer.write_shard(0, [structs.replace(record, proof=same), unproved], date.today()), date.today())

    page = opened(tmp_path)
    expect(page.locator("h1")).to_contain_text("Proved by running them: 1.")
    for verdict, words in {
        "proved": ["a.json", "3.3.1 (predictor)", "seed 0: x [1, 6]", f"{HOSTILE}: same, largest difference 2.5e-07"],
        "unproved": ["b.json", "Not proved: it is random."],
    }.items():
        page.select_option("#verdict", verdict)
        page.locator("#rows summary").click()
        for text in words:
            expect(page.locator("#rows")).to_contain_text(text)
