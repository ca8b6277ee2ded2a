"""The programs that a user means by one path: a file, a model's folder, an archive, or a place inside one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pipelines.archives.archive import opened, suffix_of
from pipelines.archives.members import ArchiveError
from pipelines.discovery.found import FoundModel
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import Folder
from pipelines.discovery.search import Search, start_at, walk
from pipelines.storage import Storage, paths
from pirlib import Code, ConfigError


@contextmanager
def programs_at(storage: Storage, path: str) -> Iterator[tuple[Storage, list[FoundModel]]]:
    """Give them with the storage in which they lie. A folder that holds nothing but one archive stands for that."""
    above = (path[:end] for end in range(1, len(path) + 1) if path[end : end + 1] in ("/", ""))
    packed = next(filter(None, (storage.file(place) for place in above if suffix_of(place))), None)
    if packed is None:
        models = _directly_at(storage, start_at(storage, path))
        if len(models) != 1 or not models[0].is_archive:
            yield storage, [model for model in models if not model.is_archive] or models
            return
        packed = models[0].file(models[0].entry)
    place = paths.join(packed.entry.name, paths.below(packed.path, path) or "")
    try:
        with opened(storage, packed, packed.entry.name) as archive:
            if archive.is_file(place):
                yield archive, _directly_at(archive, Folder("", paths.folder_of(place), (paths.name_of(place),), True))
            else:
                found = walk(Search(archive, Selection()).visit, [Folder("", place)])
                yield archive, [item for item in found if isinstance(item, FoundModel)]
    except ArchiveError as error:
        raise ConfigError(f"{packed.path} {error}. {Code.ARCHIVED_MODEL.remedy}") from error


def _directly_at(storage: Storage, folder: Folder) -> list[FoundModel]:
    found = Search(storage, Selection()).visit(folder._replace(is_shallow=True)).found
    return [item for item in found if isinstance(item, FoundModel) and item.name in (folder.named or [item.name])]
