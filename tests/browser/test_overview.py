"""The top of the page: what it claims, and where its counts lead."""

import shutil

import pytest
from msgspec import structs
from playwright.sync_api import expect

from pipelines.report.proof import Agreement, OutputEvidence, Proof, ProofResult
from pirlib import Result
from tests.browser.fleet import BLOCKED, GONE, NEWLY_BROKEN, WITH_BAD_WEIGHTS, WITHOUT_PARAMETERS, place_hazard
from tests.browser.reading import folders, listed, open_model, row, search, segment, write_report
from tests.jobs import run, run_steps
from tests.support import place_model

FINE, CONVERTIBLE = "3.0.0/model_mlp", "3.3.1/model_cnn"


def test_models_with_missing_cut_short_or_lfs_weights_are_not_green(opened, audit):
    page, summary = opened(audit[0]), audit[1].summary
    ready = summary.targets["3.3.1"].results["ready"]
    expect(page.locator("h1")).to_have_text(f"{ready} of {summary.models} models ready for Paddle 3.3.1")
    expect(segment(page, "3.3.1", "ready")).to_have_text(str(ready))

    segment(page, "3.3.1", "needs_weights").click()

    assert folders(page) == list(WITH_BAD_WEIGHTS)
    expect(page.locator("#rows .mark:not(.needs_weights)")).to_have_count(0)


def test_a_conversion_says_how_many_can_be_deployed_as_summary_md_does(opened, conversion):
    page, records = opened(conversion[0]), conversion[1].records
    expect(page.locator("h1")).to_have_text("4 of 11 models ready for Paddle 3.3.1")
    expect(page.locator(".tile b")).to_have_text(["4", "1", "3", "1", "2"])
    markdown = (conversion[0] / "summary.md").read_text()
    assert "4 of 11 models ready for Paddle 3.3.1; 1 not exact, 3 needing weights, 1 at risk, 2 blocked" in markdown
    for result in conversion[1].summary.results:
        page.click(f".tile.{result}")
        assert listed(page) == [path for path, record in records.items() if record.result == result]


def test_a_conversion_explains_each_result(opened, conversion):
    page = opened(conversion[0])
    for result in (Result.AT_RISK, Result.NOT_EXACT):
        expect(page.locator(f".tile.{result}")).to_contain_text(f"{result.label} {result.meaning}")


@pytest.mark.parametrize(
    ("mode", "case", "fields", "answer", "verdict"),
    [
        ("audit", FINE, {}, "Deploy", "Exit status 0: no model fails the run."),
        ("audit", CONVERTIBLE, {}, "Convert first", "Exit status 1: 1 model failing the run."),
        ("audit", WITHOUT_PARAMETERS, {"target": ()}, "Do not deploy", "only errors fail an audit that names no"),
        ("convert", CONVERTIBLE, {}, "Deploy", "Exit status 0"),
        ("convert", CONVERTIBLE, {"dry_run": True}, "Convert first", "Exit status 0"),
        ("convert", WITHOUT_PARAMETERS, {}, "Do not deploy", "Exit status 1"),
        ("convert", WITHOUT_PARAMETERS, {"allow": "predictor-no-parameters"}, "Deploy", "1 model accepted by a waiver"),
        ("convert", BLOCKED, {"fail_on": "never"}, "Do not deploy", "Exit status 0"),
    ],
)
def test_the_page_answers_whether_to_deploy(opened, tmp_path, mode, case, fields, answer, verdict):
    place_model(tmp_path / "in", case)
    run_steps(tmp_path, mode, **{"target": "3.0.0"} | fields)
    page = opened(tmp_path / "report", "target=3.0.0")
    expect(page.locator("#answer")).to_have_text(answer)
    expect(page.locator("#verdict")).to_contain_text(verdict)


def test_a_difference_that_no_exact_accepts_does_not_forbid_deploying(opened, tmp_path):
    place_model(tmp_path / "in", "3.0.0/cast_float16")
    assert run_steps(tmp_path, exact=False).summary.exit_status == 0
    expect(opened(tmp_path / "report").locator("#answer")).to_have_text("Deploy")


def test_the_cause_that_stops_most_models_leads_even_as_a_warning(opened, tmp_path):
    for number in range(3):
        place_hazard(tmp_path / f"in/crashes-{number}", "interp-onednn-error/fails-nearest")
    place_model(tmp_path / "in/empty").write_bytes(b"")
    run_steps(tmp_path, "audit")
    page = opened(tmp_path / "report")
    expect(page.locator("#blockers .code")).to_have_text(["predictor-interpolation-fails", "empty-file"])
    expect(page.locator(".tally").first).to_be_in_viewport(ratio=1)


def test_a_rare_cause_that_fails_the_run_is_not_folded_away(opened, audit):
    page = opened(audit[0])
    expect(page.locator("#blockers .finding", has_text="empty-file")).to_be_visible()


def test_every_number_is_about_the_chosen_target_or_says_that_it_is_not(opened, tmp_path):
    place_model(tmp_path / "in/empty").write_bytes(b"")
    for name in "ab":
        place_model(tmp_path / "in" / name, BLOCKED)
    run_steps(tmp_path, "audit", target=["3.2.2", "3.3.1"], runtime="executor")
    page = opened(tmp_path / "report")
    expect(page.locator("#verdict")).to_contain_text("1 model failing on this target, and 3 over all targets.")
    page.select_option("#target", "3.2.2")
    expect(page.locator("#verdict")).to_contain_text("3 models failing the run.")


@pytest.mark.parametrize("target", ["3.0.0", "3.3.1"])
def test_every_count_lists_as_many_models_as_it_says(opened, audit, target):
    page = opened(audit[0], f"target={target}")
    said_and_listed = page.evaluate("""() => [...document.querySelectorAll("#overview a[data-show]")]
      .filter((link) => /\\d/.test(link.textContent))
      .map((link) => {
        link.click();
        return [link.dataset.show, parseInt(link.textContent), parseInt(document.getElementById("count").textContent)];
      })""")
    assert len(said_and_listed) > 30
    assert [show for show, said, listed in said_and_listed if said != listed] == []


def test_equal_releases_share_a_row_and_a_column(opened, tmp_path):
    place_model(tmp_path / "in", BLOCKED)
    run_steps(tmp_path, "audit", runtime="executor")
    page = opened(tmp_path / "report", "target=3.1.1")
    for labels in (".target > a", "#columns > span"):
        expect(page.locator(labels)).to_have_text(["3.0.0 to 3.3.0", "3.3.1"])
    page.click(".target.chosen .bar a")
    assert page.input_value("#target") == "3.1.1"

    run_steps(tmp_path, "audit", runtime="executor", target=["3.0.0", "3.1.1", "3.2.2"])
    expect(opened(tmp_path / "report").locator(".target > a")).to_have_text(["3.0.0, 3.1.1, 3.2.2"])


def test_the_changes_since_the_baseline_are_near_the_top_complete_and_clickable(opened, audit):
    page = opened(audit[0])
    expect(page.locator("#verdict")).to_contain_text(f"over all targets: {len(NEWLY_BROKEN)} newly broken")
    expect(page.locator("#baseline")).to_be_in_viewport()
    for movement, paths in audit[1].summary.baseline.items():
        page.click(f"#baseline > .{movement} > .count")
        assert listed(page) == paths
    assert folders(page) == GONE


def test_a_fixed_or_newly_broken_model_says_what_it_was(opened, audit):
    page = opened(audit[0])
    for name, before_and_now in {
        NEWLY_BROKEN[0]: "On 3.0.0 to 3.2.2 it was ready in the baseline, and is now blocked (missing-operator).",
        "search/embedder": "On 3.0.0 to 3.2.2 it was blocked (missing-operator) in the baseline, and is now ready.",
    }.items():
        page.locator("#baseline li a", has_text=name).click()
        expect(row(page, name).locator(".detail")).to_contain_text(before_and_now)
        expect(page.locator("#rows > [open] > summary")).to_be_in_viewport()


def test_the_models_whose_served_outputs_move_are_counted_at_the_top_and_tagged(opened, tmp_path):
    for name in "ab":
        place_hazard(tmp_path / "in" / name, "overwritten-operand/fails-rms-norm")
    place_model(tmp_path / "in/steady", FINE)
    run_steps(tmp_path)
    page = opened(tmp_path / "report")
    note = page.locator(".note", has_text="Served outputs may move for 2 models")
    expect(note).to_be_in_viewport(ratio=1)
    expect(page.locator(".tag", has_text="outputs move")).to_have_count(2)
    note.get_by_role("link").click()
    assert folders(page) == ["a", "b"]


@pytest.mark.parametrize("report", ["audit", "conversion"])
def test_the_runtime_legacy_models_and_cures_have_their_place(opened, request, report):
    page = opened(request.getfixturevalue(report)[0])
    expect(page.locator("#runtime")).to_contain_text("predictor")
    expect(page.locator("#runtime")).to_contain_text("oneDNN")
    expect(page.locator("#proofs")).to_contain_text("No model was run")
    done = "translatable" if report == "audit" else "translated"
    for show, names in {"legacy": ["boxes", "classifier"], done: ["classifier"], f"not {done}": ["boxes"]}.items():
        page.click(f'#legacy [data-show="{show}"]')
        assert folders(page) == [f"legacy/{name}" for name in names]

    page.click("#cures summary")
    page.locator("#cures a", has_text="predictor-interpolation-fails").click()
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
        page.locator("#proofs a", has_text=count).click()
        page.locator("#rows summary").click()
        for text in words:
            expect(page.locator("#rows")).to_contain_text(text)


def test_the_top_says_that_the_output_holds_a_deleted_model_and_a_search_finds_it(opened, tmp_path):
    for name in ("kept", "old"):
        place_model(tmp_path / "in" / name, FINE)
    run_steps(tmp_path)
    shutil.rmtree(tmp_path / "in/old")
    run(tmp_path)
    page = opened(tmp_path / "report")
    assert folders(page) == ["kept"]
    note = page.locator(".note", has_text="The output still holds old files of 1 model")
    expect(note).to_be_in_viewport(ratio=1)
    note.get_by_role("link").click()
    assert folders(page) == ["old"]
    assert search(opened(tmp_path / "report"), f"{tmp_path}/out/old/inference.json") == ["old/inference.json"]


def test_one_model_reads_in_the_singular_and_a_consumer_has_its_column(opened, tmp_path):
    place_model(tmp_path / "in", "3.0.0/model_mlp")
    run_steps(tmp_path, "audit", target=["3.2.2", "openvino"])

    page = opened(tmp_path / "report", "target=3.2.2")

    expect(page.locator("h1")).to_have_text("1 of 1 model ready for Paddle 3.2.2")
    expect(page.locator("#count")).to_have_text("1 of 1 model")
    expect(page.locator("#columns > span")).to_have_text(["3.2.2", "openvino"])
    page.select_option("#target", "openvino")
    expect(page.locator("#runtime")).to_contain_text("openvino runs its models itself")


def test_a_run_that_found_nothing_has_a_page(opened, tmp_path):
    page = opened(write_report(tmp_path, []))
    expect(page.locator("h1")).to_have_text("No model was found")
    expect(page.locator("#count")).to_have_text("0 of 0 models")


def test_the_models_whose_outputs_may_differ_in_a_release_are_a_click_away(opened, audit):
    report, ran = audit
    page = opened(report)
    count = ran.summary.targets["3.3.1"].inexact
    page.get_by_role("link", name=f"{count} with outputs that may differ").click()
    assert listed(page) == [path for path, record in ran.records.items() if not record.matrix[-1].exact]


def test_a_copy_of_the_page_alone_works_from_a_file_and_answers_without_its_script(opened, context, audit, tmp_path):
    folder = tmp_path / "mail #1 (100%) 报告"
    folder.mkdir()
    shutil.copy(audit[0] / "index.html", folder)
    page = opened(folder)
    assert page.url.startswith("file://")
    page.click(".tile.needs_weights")
    page.reload()
    assert folders(page) == list(WITH_BAD_WEIGHTS)

    with context.browser.new_context(offline=True, java_script_enabled=False) as plain:
        bare = plain.new_page()
        bare.goto((folder / "index.html").as_uri())
        for part in ("#answer", "h1", "#blockers"):
            assert bare.inner_text(part) == page.inner_text(part)
