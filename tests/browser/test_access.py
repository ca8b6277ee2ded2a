"""The page by keyboard, by screen reader, on a phone and with weak eyes."""

import pytest
from playwright.sync_api import expect

from tests.browser.reading import DESKTOP, PHONE, open_model, row, segment
from tests.jobs import run_steps, write_files
from tests.support import place_model

LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const luminance = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, share, i) => sum + share * linear(rgb[i] / 255), 0);
  const ground = (node) => {
    const colour = channels(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? ground(node.parentElement) : colour;
  };
  const hasText = (node) => node.matches(".mark, input") || [...node.childNodes].some((child) => child.data?.trim());
  return [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility() && hasText(node)).map((node) => {
    const ink = channels(getComputedStyle(node, node.matches("input") ? "::placeholder" : null).color);
    const [dark, light] = [luminance(ink), luminance(ground(node))].sort((a, b) => a - b);
    return [(light + 0.05) / (dark + 0.05), node.outerHTML];
  }).sort((a, b) => a[0] - b[0])[0];
}"""


def test_the_first_stops_skip_to_the_findings_and_to_the_models(opened, audit):
    for tabs, first in enumerate(("#blockers .tally", "#rows summary"), 1):
        page = opened(audit[0], "target=3.0.0")
        for _ in range(tabs):
            page.keyboard.press("Tab")
        expect(page.locator(".skip:focus")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        expect(page.locator(first).first).to_be_focused()
        expect(page.locator(first).first).to_be_in_viewport(ratio=1)
        assert page.input_value("#target") == "3.0.0"


def test_enter_leads_from_a_search_or_a_count_into_the_list(opened, audit):
    page = opened(audit[0], "search=ocr")
    for start in ("#search", ".bar .blocked", ".tile", ".tally", "#baseline .count", "#legacy a"):
        page.locator(start).first.press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")  # Past the chip.
        expect(page.locator("#rows summary").first).to_be_focused()
        expect(page.locator("#rows summary").first).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(".detail")).to_be_visible()
    assert "model=legacy/boxes" in page.url


def test_choosing_a_target_by_its_row_keeps_the_focus_there(opened, audit):
    page = opened(audit[0])
    page.locator(".target > a").first.press("Enter")
    expect(page.locator(".target.chosen > a")).to_have_text("3.0.0")
    expect(page.locator(".target.chosen > a")).to_be_focused()


def test_the_legend_bars_menu_and_screen_readers_use_the_same_words(opened, audit):
    page = opened(audit[0], "rows=999")
    legend = set(page.locator(".tile .label").all_text_contents())
    for nodes in (".bar a", "#rows .mark"):
        spoken = page.locator(nodes).evaluate_all("nodes => nodes.map((node) => node.ariaLabel)")
        assert {label.partition(": ")[2].lstrip("0123456789 ") for label in spoken} == legend
    assert {"ready", "needing weights", "at risk", "not exact"} <= legend
    assert legend < set(page.locator("#show option").all_text_contents())


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
@pytest.mark.parametrize("report", ["audit", "conversion"])
def test_the_answer_and_every_count_are_on_the_first_screen(opened, request, report, screen):
    page = opened(request.getfixturevalue(report)[0])
    page.set_viewport_size(screen)
    for part in page.locator("#answer, h1, #verdict, .tile").all():
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator("#answer")).to_have_text("Do not deploy")


def test_what_was_left_behind_comes_after_the_findings_and_opens_to_every_path(opened, tmp_path):
    place_model(tmp_path / "in").write_bytes(b"")
    names = [f"labels-{number:02}.txt" for number in range(30)]
    write_files(tmp_path / "in", dict.fromkeys(names, b"x"))
    run_steps(tmp_path)
    page = opened(tmp_path / "report")
    page.set_viewport_size(PHONE)
    left = page.locator(".left-out")
    assert left.bounding_box()["y"] > page.locator("#blockers").bounding_box()["y"]
    expect(left.locator("pre")).to_be_hidden()
    left.locator("summary").click()
    assert set(left.locator("pre").inner_text().splitlines()) >= set(names)


def test_a_row_shows_that_it_opens(opened, conversion):
    page = opened(conversion[0])
    summary = row(page, "ocr/detector").locator("summary.row")
    arrow = (
        "node => { const { width, rotate } = getComputedStyle(node, '::before'); return [parseFloat(width), rotate]; }"
    )
    width, closed = summary.evaluate(arrow)
    summary.click()
    assert width > 0
    assert summary.evaluate(arrow)[1] != closed


def test_a_phone_needs_no_sideways_scrolling_and_each_segment_can_be_tapped(opened, audit, conversion):
    for report, _ in (conversion, audit):
        page = opened(report, "search=ocr/")
        page.set_viewport_size(PHONE)
        open_model(page, "ocr/detector")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    sizes = page.locator(".bar a").evaluate_all("nodes => nodes.flatMap((n) => [n.offsetWidth, n.offsetHeight])")
    assert min(sizes) >= 44
    assert set(page.locator(".bar").evaluate_all("bars => bars.map((bar) => bar.offsetHeight)")) == {44}
    segment(page, "3.3.1", "blocked").click()
    expect(row(page, "legacy/boxes")).to_be_visible()


@pytest.mark.parametrize("report", ["audit", "conversion"])
def test_all_text_has_a_contrast_of_4_5_in_both_schemes(opened, request, report):
    view = "rows=999&target=3.3.1&model=ocr/empty/inference.json&model=ocr/detector/inference.json"
    page = opened(request.getfixturevalue(report)[0], view)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        contrast, where = page.evaluate(LOWEST_CONTRAST)
        assert contrast >= 4.5, where
