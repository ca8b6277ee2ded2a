"""The address holds the view, and filters narrow one another."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browser.reading import finding, held_in, listed, open_model, segment


def seen(page):
    controls = [page.input_value(control) for control in ("#search", "#target", "#show")]
    texts = (page.locator(part).all_text_contents() for part in ("h1", "h2", ".chip", "#count", "[open] > .detail"))
    return controls, listed(page), *texts


def test_a_link_a_reload_and_back_all_give_the_same_view(opened, audit):
    page = opened(audit[0])
    views = [seen(page)]
    for step in (
        lambda: segment(page, "3.1.0", "needs_conversion").click(),
        lambda: (page.fill("#search", "3.3.1/ model_"), page.press("#search", "Enter")),
        lambda: open_model(page, "model_cnn"),
        lambda: page.locator(".tally").first.click(),
        lambda: page.select_option("#target", "3.3.1"),
    ):
        step()
        assert seen(page) not in views
        views.append(seen(page))
        page.reload()
        assert seen(page) == views[-1]
        if len(views) in (4, 5):
            assert seen(opened(audit[0], page.url.partition("#")[2])) == views[-1]

    del views[2]  # Opening a model is no step of its own.
    for earlier in views[-2::-1]:
        page.go_back()
        assert seen(page) == earlier


def test_a_link_to_a_model_shows_it_however_far_down_it_is(opened, audit):
    page = opened(audit[0], "model=weights/missing/inference.json")
    expect(page.locator(".detail")).to_be_in_viewport()
    expect(page.locator(".detail")).to_contain_text("weights-missing")


def test_a_link_made_for_another_report_shows_the_filters_that_it_applies(opened, audit):
    page = opened(audit[0], "target=9.9&show=constructor&rows=x&search=%3Cb%3E")
    assert (page.input_value("#target"), page.input_value("#show"), listed(page)) == ("3.3.1", "constructor", [])
    expect(page.locator(".chip")).to_have_text(["“<b>”", "constructor"])
    for _ in range(2):
        page.locator(".chip").first.click()
    assert len(listed(page)) == 100


def test_a_link_that_is_pasted_into_the_open_report_brings_its_model_into_view(opened, audit):
    page = opened(audit[0])
    for path in ("weights/missing/inference.json", "legacy/boxes/inference.pdmodel"):
        page.goto(f"{page.url.partition('#')[0]}#model={path}")
        expect(page.locator("#rows [open] > summary", has_text=path)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("start", [".tile.blocked", ".target:first-of-type .blocked"])
def test_one_back_returns_to_the_overview_and_its_focus_however_many_rows_were_opened(opened, audit, start):
    page = opened(audit[0])
    page.locator(start).press("Enter")
    for summary in page.locator("summary.row").all()[:3] * 2:
        summary.click()

    page.go_back()

    expect(page.locator(".chip")).to_have_count(0)
    expect(page.locator(start)).to_be_focused()
    expect(page.locator(start)).to_be_in_viewport()


def test_a_findings_models_follow_the_chosen_release(opened, audit):
    page, records = opened(audit[0], "target=3.0.0"), audit[1].records
    finding(page, "needs-conversion").locator(".tally").click()
    counts = set()
    for target in ("3.0.0", "3.3.1"):
        page.select_option("#target", target)
        expected = [path for path, r in records.items() if "needs-conversion" in {d.code for d in held_in(r, target)}]
        assert listed(page) == expected
        counts.add(len(expected))
    assert len(counts) > 1


def test_findings_are_counted_for_the_chosen_release_and_each_model_once(opened, audit):
    page, records = opened(audit[0]), audit[1].records.values()
    for target in ("3.0.0", "3.3.1"):
        page.select_option("#target", target)
        kinds = Counter(kind for r in records for kind in {(d.code, d.result) for d in held_in(r, target)})
        for section, has_result in (("#blockers", True), ("#others", False)):
            codes, counts = (page.locator(f"{section} {part}").all_text_contents() for part in (".code", ".tally b"))
            expected = [(code, str(count)) for (code, result), count in kinds.items() if bool(result) == has_result]
            assert sorted(zip(codes, counts, strict=True)) == sorted(expected)
        expect(page.locator("#blockers h2")).to_have_text(f"What stands in the way on Paddle {target}")


def test_a_finding_gives_its_commonest_messages_each_with_its_own_count(opened, audit):
    page = opened(audit[0], "target=3.0.0")
    messages = Counter(
        message
        for record in audit[1].records.values()
        for message in {d.message for d in held_in(record, "3.0.0") if d.code == "needs-conversion"}
    )
    shown = [
        line.partition(" models: ") for line in finding(page, "needs-conversion").locator(".cause").all_inner_texts()
    ]
    assert [int(count) for count, _, _ in shown] == [count for _, count in messages.most_common(3)]
    assert all(messages[message] == int(count) for count, _, message in shown)
    expect(finding(page, "needs-conversion")).to_contain_text("And other messages")
