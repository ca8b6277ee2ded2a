"""The list of models: searching it, at any size and with any names."""

import pytest
from msgspec import structs
from playwright.sync_api import expect

import pirlib
from tests.browser.reading import folders, listed, open_model, row, search, segment, write_report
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
    assert page.input_value("#search") == ""


def test_the_list_stays_still_while_the_reader_types(opened, audit):
    page = opened(audit[0])
    page.focus("#search")
    places = []
    for length, key in enumerate("model_", 1):
        page.keyboard.press(key)
        places.append(page.evaluate("scrollY"))
        expect(page.locator(".chip")).to_have_text(f"“{'model_'[:length]}”")
        places.append(page.evaluate("scrollY"))
    assert len(set(places[1:])) == 1
    expect(page.locator("#rows summary").first).to_be_in_viewport(ratio=1)


def test_a_search_finds_results_tags_changes_and_pasted_paths(opened, conversion):
    page, home = opened(conversion[0]), conversion[0].parent
    records = conversion[1].records
    assert search(page, "At risk") == ["ocr/shouting/inference.JSON"]
    assert search(page, "ready") == [path for path, record in records.items() if record.result == "ready"]
    assert search(page, "cured") == [path for path, r in records.items() if any(c.hazard for c in r.changes)] != []
    for root in (home / "in", home / "out", "in", "."):
        assert search(page, f"{root}/ocr/detector/inference.json") == ["ocr/detector/inference.json"]
    assert search(page, f"{home}/out/legacy/classifier/inference.json") == ["legacy/classifier/inference.pdmodel"]
    assert search(page, "elsewhere/ocr/detector") == []


def test_a_search_finds_an_attribute_that_was_changed(opened, tmp_path):
    for case in ("model_cnn", "model_mlp"):
        place_model(tmp_path / "in" / case, f"3.3.1/{case}")
    run_steps(tmp_path, target="3.0.0")
    assert search(opened(tmp_path / "report"), "strides") == ["model_cnn/inference.json"]


def test_a_filter_that_hides_a_match_is_named(opened, conversion):
    page = opened(conversion[0], "show=blocked")
    assert search(page, "ocr/detector") == []
    expect(page.locator("#count")).to_contain_text("The filter “blocked” hides 1 more.")
    page.get_by_label("Remove the filter blocked").click()
    assert listed(page) == ["ocr/detector/inference.json"]


def test_a_written_model_names_the_file_to_deploy_and_the_others_their_cause(opened, conversion):
    page, output = opened(conversion[0]), conversion[0].with_name("out")
    for name, written in {"legacy/classifier": "inference.json", "ocr/shouting": "inference.JSON"}.items():
        expect(open_model(page, name).locator(".written code")).to_have_text(f"{output}/{name}/{written}")
        assert (output / name / written).exists()

    page.select_option("#show", "not written")
    assert dict(zip(folders(page), page.locator(".why b").all_text_contents(), strict=True)) == {
        "3.0.0/cast_float16": "results-differ",
        "legacy/boxes": "legacy-operator",
        "ocr/empty": "empty-file",
        "weights/cut-short": "weights-cut-short",
    }
    expect(row(page, "ocr/empty").locator(".why")).to_contain_text("the file is empty")
    expect(open_model(page, "ocr/empty").locator(".written")).to_have_count(0)


@pytest.mark.parametrize(
    ("input", "fields", "written"),
    [
        ("in", {"target": "openvino"}, "out/inference.pdmodel"),
        ("in", {"target": "2.6", "in_place": True, "output": None}, "in/inference.pdmodel"),
        ("in/inference.json", {"target": "2.6", "in_place": True, "output": None}, "in/inference.pdmodel"),
        ("in/inference.json", {"output": "det.json"}, "det.json"),
    ],
)
def test_the_file_to_deploy_is_where_the_page_says(opened, tmp_path, monkeypatch, input, fields, written):
    monkeypatch.chdir(tmp_path)
    place_model(tmp_path / "in")
    run_steps(tmp_path, input=input, **fields)
    detail = open_model(opened(tmp_path / "report"), "inference.json")
    expect(detail.locator(".written code")).to_have_text(str(tmp_path / written))
    assert (tmp_path / written).exists()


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
    for shown in (".detail", ".finding", ".left-out", ".why", "#run", ".command"):
        expect(page.locator(shown)).to_contain_text(HOSTILE)
    (models / HOSTILE / "inference.json").write_bytes(b"")
    run_steps(tmp_path, "audit", input=models, baseline=tmp_path / "report")
    page.reload()
    page.locator("#baseline li a", has_text=HOSTILE).click()
    expect(page.locator(".detail")).to_contain_text("empty-file")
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
    page.get_by_role("link", name="100,000 added").click()
    page.click("#more")
    page.reload()
    expect(page.locator("#rows > details")).to_have_count(200)
    page.fill("#search", "model-99999/")
    expect(page.locator(".path")).to_have_text(["team49/model-99999/inference.json"])
