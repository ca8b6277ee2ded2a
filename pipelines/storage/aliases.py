"""Recognise a folder under another name: through a link, in another letter case, or mounted a second time."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipelines.storage import paths


class _Mount(NamedTuple):
    point: str
    origin: str
    """The device, followed by the folder on it that is mounted."""


def overlap(one: str, other: str) -> bool:
    """Say whether writing below either path could change a file below the other."""
    return any(lies_in(part, other) for part in _with_mounts(one)) or any(
        lies_in(part, one) for part in _with_mounts(other)
    )


def lies_in(inner: str, outer: str) -> bool:
    return relative_to(inner, outer) is not None


def relative_to(inner: str, outer: str) -> str | None:
    """Return the path by which `inner` is reached from `outer`, if there is one. Neither need exist."""
    if paths.scheme(inner) or paths.scheme(outer):
        return paths.below(outer, inner)
    inner, outer = paths.resolved(inner), paths.resolved(outer)
    for name in (outer, *_ancestors_that_are(outer, inner)):
        if (relative := paths.below(name, inner)) is not None:
            return relative
    mounts = _mounts()
    for part in _with_mounts(outer):
        if (relative := paths.below(_origin(part, mounts), _origin(inner, mounts))) is not None:
            return paths.join(paths.below(outer, part) or "", relative)
    return None


def _ancestors_that_are(folder: str, path: str) -> list[str]:
    found = []
    for ancestor in (Path(path), *Path(path).parents):
        with suppress(OSError):
            if os.path.samefile(ancestor, folder):
                found.append(ancestor.as_posix())
    return found


def _with_mounts(path: str) -> list[str]:
    real = paths.resolved(path)
    return [real, *(mount.point for mount in _mounts() if paths.below(real, mount.point))]


def _origin(path: str, mounts: list[_Mount]) -> str:
    # Of two mounts on one point, the later hides the earlier.
    for mount in reversed(sorted(mounts, key=lambda mount: len(mount.point))):  # noqa: C413
        if (relative := paths.below(mount.point, path)) is not None:
            return paths.join(mount.origin, relative)
    return path


def _mounts() -> list[_Mount]:
    """Only Linux can mount a subfolder elsewhere, and only this table tells where it came from."""
    try:
        lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    except OSError:
        return []
    rows = ([_unescaped(field) for field in line.split(b" ")] for line in lines)
    return [_Mount(point, device + folder) for _, _, device, folder, point, *_ in rows]


def _unescaped(field: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda match: bytes([int(match[1], 8)]), field))
