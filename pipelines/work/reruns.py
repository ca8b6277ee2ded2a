"""Give an export the results that it had, if nothing has changed: not its files, the output, the job or pirfleet."""

from __future__ import annotations

import hashlib
import importlib
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from pipelines.discovery.found import FoundModel, LeftBehind
from pipelines.publishing.ledger import Ledger, Page, stamps_of
from pipelines.report.records import Record
from pipelines.version import PACKAGES
from pipelines.work.tasks import Output
from pirlib import Code


def checksum_of(folders: Iterable[str | None]) -> str:
    """Of the files below these folders."""
    digest = hashlib.sha256()
    for top in filter(None, folders):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__pycache__")))
            for name in sorted(name for name in names if name.endswith((".py", ".yaml", ".yml", ".json", ".txt"))):
                digest.update(os.fsencode(name) + Path(folder, name).read_bytes())
    return digest.hexdigest()


@cache
def _own_checksum() -> str:
    """A version number does not change with every rule."""
    return checksum_of(importlib.import_module(package).__path__[0] for package in PACKAGES)


def request_of(*settings: object) -> str:
    return hashlib.sha256(ascii((_own_checksum(), settings)).encode()).hexdigest()


def remembered(ledger: Ledger, page: Page, models: Sequence[FoundModel], request: str) -> list[Output] | None:
    if page.request != request or page.sources != stamps_of(models) or None in page.sources.values():
        return None
    present = ledger.storage.look_up(ledger.destination.root, page.files)
    if not all(
        noted.stamp and path in present and present[path].stamp == noted.stamp for path, noted in page.files.items()
    ):
        return None
    try:
        records, left = msgspec.convert(page.results, tuple[list[Record], list[LeftBehind]])
    except ValueError:
        return None
    return [*records, *left]


def with_results(page: Page, results: Sequence[Output], request: str) -> Page:
    """Only those of an export that was written whole, and that say nothing of other files in the output."""
    records = [result for result in results if isinstance(result, Record)]
    if not all(
        record.is_written and all(d.code != Code.STALE_OUTPUT for d in record.diagnostics) for record in records
    ):
        return page
    left = [result for result in results if isinstance(result, LeftBehind)]
    return msgspec.structs.replace(page, request=request, results=[records, left])
