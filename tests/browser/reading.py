"""Read and work a page as its reader does."""

from datetime import date

from pipelines.report.writer import ReportWriter
from pipelines.storage import Storage

PHONE = {"width": 360, "height": 740}


def listed(page):
    return page.locator("#rows .path").all_text_contents()


def folders(page):
    return [path.rpartition("/")[0] for path in listed(page)]


def row(page, name):
    return page.locator("#rows > details").filter(has=page.locator(".path", has_text=name))


def open_model(page, name):
    row(page, name).locator("summary").click()
    return row(page, name).locator(".detail")


def segment(page, target, result):
    return page.locator(f'.bar button[data-target="{target}"][data-show="{result}"]')


def finding(page, code, operator):
    for more in page.locator(".ranked > .link").all()[::-1]:
        more.click()
    title = page.get_by_text(code, exact=True), page.get_by_text(operator, exact=True)
    return page.locator(".finding").filter(has=title[0]).filter(has=title[1])


def write_report(folder, items, **options):
    writer, today = ReportWriter(Storage(), str(folder), "run", **options), date(2027, 1, 1)
    writer.finish(writer.write_shard(0, items, today), today)
    return folder
