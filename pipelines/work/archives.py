"""Find the models in an archive, and put it together again from their conversions."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipelines.archives.archive import Archive, opened
from pipelines.discovery.found import FoundModel, LeftBehind, Reason
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import Folder
from pipelines.discovery.search import Search, walk
from pipelines.publishing.publisher import PublishPlan
from pipelines.storage import Source, Storage, paths
from pipelines.storage.store import Entry, File
from pipelines.work.units import Export, units_of
from pirlib.serde.origin import checksum


class Unpacked:
    """All of an archive is deployed, so its hidden folders are searched too."""

    def __init__(self, archive: Archive, model: FoundModel, selections: Sequence[Selection], scratch: str) -> None:
        self.archive = archive
        self._model = model
        self._scratch = scratch
        excluded = [pattern for selection in selections for pattern in selection.exclude]
        found = list(walk(Search(archive, Selection((), excluded, True)).visit, [Folder("", model.path)]))
        models = [item for item in found if isinstance(item, FoundModel)]
        self.exports = [unit for unit in units_of(models) if isinstance(unit, Export)]
        self.left = [item for item in found if isinstance(item, LeftBehind) and item.reason is Reason.EXCLUDED]
        self._files: dict[str, Source] = {}
        self._beside: dict[str, str] = {}

    def add(self, plan: PublishPlan) -> None:
        """Programs wait on the disk, so that memory does not grow with their number."""
        model = plan.model
        files: dict[str, Source] = {name: content for name, content, _ in plan.joined_files()}
        files |= {name: self._stored(data) for name, data in plan.programs.items() if plan.converts}
        for name, content in files.items():
            self._files[paths.join(model.folder, name)] = content
            self._beside[paths.join(model.folder, name)] = model.path
        self.left += [LeftBehind(paths.join(model.folder, n), Reason.STALE) for n in model.stale if n not in files]

    def plan(self, *, keeps_all: bool) -> PublishPlan:
        """An archive in which nothing changes is copied."""
        model = self._model
        without = [] if keeps_all else [left.path for left in self.left]
        if not self._files and not without:
            return PublishPlan(model, {model.name: model.file(model.entry)})
        path = Path(self._scratch, "archive")
        with path.open("wb") as output:
            self.archive.rewrite(self._files, self._beside, without, output)
        return PublishPlan(model, {model.name: _file(path)}, converts=True)

    def _stored(self, data: bytes | File) -> File:
        if isinstance(data, File):
            return data
        path = Path(self._scratch, checksum(data))
        path.write_bytes(data)
        return _file(path)


@contextmanager
def unpacked(storage: Storage, model: FoundModel, selections: Sequence[Selection]) -> Iterator[Unpacked]:
    """Raises `ArchiveError`."""
    with (
        opened(storage, model.file(model.entry), model.path) as archive,
        tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch,
    ):
        yield Unpacked(archive, model, selections, scratch)


def _file(path: Path) -> File:
    return File(path.as_posix(), Entry(path.name, size=path.stat().st_size))
