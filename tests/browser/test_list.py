"""The list of models: searching it, at any size and with any names."""

from msgspec import structs
from playwright.sync_api import expect

import pirlib
from tests.browser.reading import listed, open_model, segment, write_report
from tests.jobs import run_steps
from tests.support import place_model, saved

HOSTILE = "<img src=x onerror=alert(1)><!--<script>"


def test_a_search_takes_words_from_paths_and_findings_and_a_bar_replaces_it(opened, audit):
    page, summary = opened(audit[0]), audit[1].summary
    page.fill("#search", "3.3.1/new ANTIALIAS=false")
    expect(page.locator(".path")).to_have_text(["3.3.1/new_interp_antialias/inference.json"])
    expect(open_model(page, "antialias")).to_contain_text("export with antialias=False")

    segment(page, "3.0.0", "blocked").click()
    assert len(listed(page)) == summary.targets["3.0.0"].blocked
    page.locator(".tally").first.click()
    assert len(listed(page)) == summary.findings[0].models


def test_hostile_names_stay_text(opened, tmp_path):
    models = tmp_path / f"</script>{HOSTILE}"
    program = pirlib.loads(saved("3.0.0/model_mlp"))
    program.block.ops[-2].name = f"pd_op.</script>{HOSTILE}"
    program.block.ops[-2].attributes["struct_name"] = pirlib.Attribute(pirlib.AttrKind.STR, f"</script>{HOSTILE}")
    place_model(models / HOSTILE, "3.0.0/model_mlp").write_bytes(pirlib.dumps(program))
    place_model(models / f".{HOSTILE}")
    run_steps(tmp_path, "audit", input=models, baseline=tmp_path / "none-yet")

    page = opened(tmp_path / "report")
    page.click(".tally")
    page.click("#rows summary")
    page.reload()

    expect(page.locator(".path")).to_have_text(f"{HOSTILE}/inference.json")
    for shown in (".detail", ".finding", ".note:has-text('Hidden')", ".chip", "#run", "#movements", ".command"):
        expect(page.locator(shown)).to_contain_text(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 4)


def test_a_report_of_100000_models_draws_a_screenful_and_searches_all(opened, conversion, tmp_path):
    kinds = list(conversion[1].records.values())
    records = (
        structs.replace(kinds[n % len(kinds)], path=f"team{n % 50}/model-{n}/inference.json") for n in range(100_000)
    )

    page = opened(write_report(tmp_path, records, has_baseline=True))

    expect(page.locator("#count")).to_have_text("100,000 of 100,000 models")
    assert page.locator("*").count() < 5000
    assert (tmp_path / "index.html").stat().st_size < 6e6
    page.get_by_text("List all 100,000").click()
    page.click("#more")
    page.reload()
    expect(page.locator("#rows > details")).to_have_count(200)
    page.fill("#search", "model-99999/")
    expect(page.locator(".path")).to_have_text(["team49/model-99999/inference.json"])
