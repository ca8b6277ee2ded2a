"""The top of the page: what it claims, and where its counts lead."""

import pytest
from msgspec import structs
from playwright.sync_api import expect

from pipelines.discovery.found import StaleModel
from pipelines.report.proof import Agreement, OutputEvidence, Proof, ProofResult
from tests.browser.fleet import GONE, NEWLY_BROKEN, WITH_BAD_WEIGHTS
from tests.browser.reading import folders, listed, open_model, row, segment, write_report
from tests.jobs import run_steps
from tests.support import place_model


def test_models_with_missing_cut_short_or_lfs_weights_are_not_green(opened, audit):
    page, summary = opened(audit[0]), audit[1].summary
    ready = summary.targets["3.3.1"].results["ready"]
    expect(page.locator("h1")).to_contain_text(f"{ready} of {summary.models} models ready for Paddle 3.3.1")
    expect(page.locator("h1")).to_contain_text("3 needing weights")
    expect(segment(page, "3.3.1", "ready")).to_have_text(str(ready))

    segment(page, "3.3.1", "needs_weights").click()

    assert folders(page) == list(WITH_BAD_WEIGHTS)
    expect(page.locator("#rows .mark.needs_weights")).to_have_count(3 * len(summary.targets))


def test_a_conversion_says_how_many_are_ready_and_each_count_is_a_filter(opened, conversion):
    page, records = opened(conversion[0]), conversion[1].records
    expect(page.locator("h1")).to_have_text(
        "4 of 11 models ready for Paddle 3.3.1. The rest: 1 not exact, 3 needing weights, 1 at risk, 2 blocked."
    )
    for result in conversion[1].summary.results:
        page.click(f".tile.{result}")
        assert listed(page) == [path for path, record in records.items() if record.result == result]


def test_the_changes_since_the_baseline_are_near_the_top_complete_and_clickable(opened, audit):
    page = opened(audit[0])
    expect(page.locator("#baseline")).to_be_in_viewport(ratio=1)
    for movement, paths in audit[1].summary.baseline.items():
        expect(page.locator(f"#movements > .{movement} li")).to_have_text(paths)
        page.click(f"#movements > .{movement} > .count")
        assert listed(page) == paths
    assert folders(page) == GONE

    page.locator("#movements li button", has_text=NEWLY_BROKEN[-1]).click()
    expect(row(page, NEWLY_BROKEN[-1]).locator(".detail")).to_contain_text("export with antialias=False")
    expect(page.locator("#rows [open] > summary")).to_be_in_viewport()


@pytest.mark.parametrize("report", ["audit", "conversion"])
def test_the_runtime_legacy_models_and_cures_have_their_place(opened, request, report):
    page = opened(request.getfixturevalue(report)[0])
    expect(page.locator("#runtime")).to_contain_text("predictor")
    expect(page.locator("#runtime")).to_contain_text("oneDNN")
    expect(page.locator("#proofs")).to_contain_text("No model was run")
    for show, names in {"legacy": ["boxes", "classifier"], "translated": ["classifier"], "untranslated": ["boxes"]}.items():  # fmt: skip
        page.click(f'#legacy [data-show="{show}"]')
        assert folders(page) == [f"legacy/{name}" for name in names]

    page.locator("#cures button", has_text="predictor-interpolation-fails").click()
    expect(open_model(page, "ocr/detector")).to_contain_text("fails on this interpolation")
    assert "3.0.0/model_mlp" not in folders(page)


def test_proofs_are_counted_and_each_model_has_its_evidence(opened, conversion, tmp_path):
    record = conversion[1].records["3.0.0/model_mlp/inference.json"]
    outputs = [OutputEvidence("<b>y", Agreement.SAME, 2.5e-7)]
    same = Proof(ProofResult.SAME, None, "3.0.0", "3.3.1", "predictor", False, None, 0, [{"x": [1, 6]}], outputs)
    proofs = {"a.json": same, "b.json": Proof(ProofResult.NOT_RUN, "it is random")}
    page = opened(write_report(tmp_path, [structs.replace(record, path=p, proof=proof) for p, proof in proofs.items()]))

    for count, words in {
        "1 proved": ["a.json", "3.3.1 (predictor)", "seed 0: x [1, 6]", "<b>y: same, largest difference 2.5e-07"],
        "1 not run": ["b.json", "Not proved: it is random."],
    }.items():
        page.locator("#proofs button", has_text=count).click()
        page.locator("#rows summary").click()
        for text in words:
            expect(page.locator("#rows")).to_contain_text(text)


def test_a_model_that_only_the_output_still_holds_is_listed_under_its_finding(opened, conversion, tmp_path):
    record = conversion[1].records["3.0.0/model_mlp/inference.json"]
    page = opened(write_report(tmp_path, [record, StaleModel("old/inference.json")]))
    assert listed(page) == [record.path]
    page.click(".tally")
    assert listed(page) == ["old/inference.json"]


def test_one_model_reads_in_the_singular_and_a_consumer_has_its_column(opened, tmp_path):
    place_model(tmp_path / "in", "3.0.0/model_mlp")
    run_steps(tmp_path, "audit", target=["3.2.2", "openvino"])

    page = opened(tmp_path / "report", "target=3.2.2")

    expect(page.locator("h1")).to_have_text("1 of 1 model ready for Paddle 3.2.2.")
    expect(page.locator("#count")).to_have_text("1 of 1 model")
    expect(page.locator("#columns > span")).to_have_text(["3.2.2", "openvino"])
    expect(page.locator("#runtime")).to_contain_text("openvino runs its models itself")


def test_a_run_that_found_nothing_has_a_page(opened, tmp_path):
    page = opened(write_report(tmp_path, []))
    expect(page.locator("h1")).to_have_text("No model was found")
    expect(page.locator("#count")).to_have_text("0 of 0 models")


def test_the_models_whose_outputs_may_differ_in_a_release_are_a_click_away(opened, audit):
    report, ran = audit
    page = opened(report)
    count = ran.summary.targets["3.3.1"].inexact
    page.get_by_label(f"3.3.1: {count} with outputs that may differ").click()
    assert listed(page) == [path for path, record in ran.records.items() if not record.matrix[-1].exact]
