"""Read and work a page as its reader does."""

from datetime import date

from pipelines.report.writer import ReportWriter
from pipelines.storage import Storage

PHONE = {"width": 390, "height": 664}
"""What Safari leaves of a phone's screen."""
DESKTOP = {"width": 1280, "height": 720}


def listed(page):
    return page.locator("#rows .path").all_text_contents()


def folders(page):
    return [path.rpartition("/")[0] for path in listed(page)]


def row(page, name):
    return page.locator("#rows > details").filter(has=page.locator(".path", has_text=name))


def open_model(page, name):
    row(page, name).locator("summary.row").click()
    return row(page, name).locator(".detail")


def segment(page, target, result):
    return page.locator(".target").filter(has=page.get_by_role("link", name=target)).locator(f".bar .{result}")


def finding(page, code):
    for more in page.locator("#findings details:not([open]) > summary").all()[::-1]:
        more.click()
    return page.locator(".finding").filter(has=page.locator(".code").get_by_text(code, exact=True))


def search(page, words):
    page.fill("#search", words)
    page.press("#search", "Enter")
    return listed(page)


def held_in(record, target):
    return [d for d in record.diagnostics if not d.releases or target in d.releases]


def write_report(folder, items, **options):
    writer, today = ReportWriter(Storage(), str(folder), "run", **options), date(2027, 1, 1)
    writer.finish(writer.write_shard(0, items, today), today)
    return folder
