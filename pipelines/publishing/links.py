"""Links within the input stay links in a local output, once what they lead to is there."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Sequence

from pipelines.publishing.holdings import Holdings, Role, Wanted
from pipelines.storage import paths
from pipelines.storage.store import Entry, Link


def leads_inside(root: str, entries: Iterable[Entry]) -> bool:
    return any(entry.real_path and paths.contains(paths.resolved(root), entry.real_path) for entry in entries)


def real_place(root: str, path: str) -> str | None:
    """Return where in the input a path really lies, if that is another place in it."""
    real = paths.below(paths.resolved(root), paths.resolved(paths.join(root, path)))
    return real if real and real != path else None


def linked_folder(root: str, folder: str) -> str | None:
    """Return the first link on the way to a folder."""
    return next((above for above in paths.on_the_way(folder) if os.path.islink(paths.join(root, above))), None)


def link_between(path: str, target: str) -> Link:
    return Link(posixpath.relpath(f"/{target}", f"/{paths.folder_of(path)}"), is_hard=False)


def are_at_their_target(files: Sequence[Wanted], holdings: Holdings, folder: str) -> bool:
    """Say whether a link in the place of this folder would lead to the right files."""
    below = [wanted for wanted in files if paths.contains(folder, wanted.path)]
    return all(wanted.real and holdings.holds(wanted.real, wanted) for wanted in below)


def with_file_links(root: str, files: Sequence[Wanted], holdings: Holdings) -> list[Wanted]:
    """A link whose target is refused, or is converted to something else, becomes a file."""
    own = {wanted.path: wanted for wanted in files}

    def is_kept(wanted: Wanted, real: str) -> bool:
        if linked_folder(root, paths.folder_of(wanted.path)):
            return False
        if real in own:  # It is published now, and with it.
            return own[real].content == wanted.content or Role.CONVERSION not in (own[real].role, wanted.role)
        return holdings.holds(real, wanted)

    return [w._replace(link=link_between(w.path, w.real)) if w.real and is_kept(w, w.real) else w for w in files]
