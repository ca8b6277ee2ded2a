"""The page by keyboard, by screen reader, on a phone and with weak eyes."""

import pytest
from playwright.sync_api import expect

from tests.browser.reading import PHONE, open_model, row, segment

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


def test_the_search_box_is_the_first_stop_and_enter_leads_into_the_list(opened, audit):
    page = opened(audit[0])
    page.keyboard.press("Tab")
    expect(page.locator("#search")).to_be_focused()
    for start in ("#search", ".bar button.blocked", ".tally", "#movements .count", "#legacy button"):
        page.locator(start).first.press("Enter")
        page.keyboard.press("Tab")
        expect(page.locator("#rows summary").first).to_be_focused()
        expect(page.locator("#rows summary").first).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(".detail")).to_be_visible()
    assert "model=legacy/boxes" in page.url


def test_the_legend_counts_menu_and_screen_readers_use_the_same_words(opened, audit):
    page = opened(audit[0])
    legend = set(page.locator(".legend b").all_text_contents())
    spoken = page.locator(".bar button, #rows .mark").evaluate_all("nodes => nodes.map((node) => node.ariaLabel)")
    said = {words.lstrip("0123456789 ") for label in spoken for words in label.partition(": ")[2].split(", ")}
    counted = {count.partition(" ")[2] for count in page.locator(".counts > *").all_text_contents()}
    assert legend == said == counted >= {"ready", "needing weights", "at risk", "not exact"}
    assert legend < set(page.locator("#show option").all_text_contents())


def test_a_row_shows_that_it_opens(opened, conversion):
    page = opened(conversion[0])
    summary = row(page, "ocr/detector").locator("summary")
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
    sizes = page.locator(".bar button").evaluate_all("nodes => nodes.flatMap((n) => [n.offsetWidth, n.offsetHeight])")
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


def test_a_long_card_takes_few_tabs_to_pass(opened, audit):
    page = opened(audit[0])
    page.locator("#movements .newly_broken .count").focus()
    for _ in range(5):
        page.keyboard.press("Tab")
    expect(page.locator("#movements .fixed .count")).to_be_focused()
