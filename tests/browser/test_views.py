"""The address holds the view, and filters narrow one another."""

from collections import Counter

from playwright.sync_api import expect

from tests.browser.reading import finding, listed, open_model, segment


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

    for earlier in views[-2::-1]:
        page.go_back()
        assert seen(page) == earlier


def test_a_link_to_a_model_shows_it_however_far_down_it_is(opened, audit):
    page = opened(audit[0], "model=weights/missing/inference.json")
    expect(page.locator(".detail")).to_be_in_viewport()
    expect(page.locator(".detail")).to_contain_text("weights-missing")


def test_a_link_made_for_another_report_shows_the_filters_that_it_applies(opened, audit):
    page = opened(audit[0], "target=9.9&show=constructor&rows=x&finding=%3Cb%3E")
    assert (page.input_value("#target"), page.input_value("#show"), listed(page)) == ("", "constructor", [])
    expect(page.locator(".chip")).to_have_text(["constructor", "<b>"])
    for _ in range(2):
        page.locator(".chip").first.click()
    assert len(listed(page)) == 100


def held_in(record, target):
    return [d for d in record.diagnostics if not target or not d.releases or target in d.releases]


def test_a_findings_models_stay_the_same_or_fewer_in_each_release(opened, audit):
    page, records = opened(audit[0]), audit[1].records
    finding(page, "needs-conversion", "pd_op.round").locator(".tally").click()
    counts = set()
    for target in ("", "3.0.0", "3.3.1"):
        page.select_option("#target", target)
        assert listed(page) == [
            path
            for path, record in records.items()
            if any((d.code, d.operator) == ("needs-conversion", "pd_op.round") for d in held_in(record, target))
        ]
        counts.add(len(listed(page)))
    assert len(counts) > 1


def test_findings_are_counted_and_ranked_for_the_chosen_release(opened, audit):
    page, records = opened(audit[0], "blockers=999&others=999"), audit[1].records.values()
    for target in ("3.0.0", "3.3.1"):
        page.select_option("#target", target)
        kinds = Counter(
            kind for r in records for kind in {(d.severity, d.code, d.operator) for d in held_in(r, target)}
        )
        ranked = sorted((["error", "warning", "info"].index(kind[0]), -count) for kind, count in kinds.items())
        expect(page.locator(".tally b")).to_have_text([str(-count) for _, count in ranked])
        expect(page.locator("h1")).to_contain_text(f"ready for Paddle {target}")
        expect(page.locator("#blockers h2")).to_have_text(f"Blockers on Paddle {target}")


def test_a_finding_gives_each_cause_with_its_own_count(opened, audit):
    page = opened(audit[0])
    kind = "needs-conversion", "pd_op.round"
    causes = Counter(
        d.message for record in audit[1].records.values() for d in record.diagnostics if (d.code, d.operator) == kind
    )
    assert len(causes) > 1
    lines = finding(page, *kind).locator(".cause").all_text_contents()
    assert sorted(lines) == sorted(f"{count} models: {message}" for message, count in causes.items())
