"""Paths as text with `/`, also on Windows, local or in a bucket. They are literal: no character is a wildcard."""

from __future__ import annotations

import os
import re
from itertools import accumulate

from pirlib import ConfigError

OURS = ".pirfleet"
"""Names that begin so are pirfleet's own, and no part of any input."""
STAGING = f"{OURS}-tmp"
"""The folder, at the top of an output or report, in which files wait for their names."""

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_BUCKETS = ("gs", "s3")


def scheme(path: str) -> str:
    """Return `gs` or `s3`; for a local path, nothing."""
    return path[:2] if path.startswith(("gs://", "s3://")) else ""


def normalised(path: str | os.PathLike[str], base: str = "") -> str:
    """Make a local path absolute, reading it from `base`, and drop a closing slash."""
    text = os.fspath(path)
    if not text or "\0" in text:
        raise ConfigError(f"{text!r} is not a path; name a file, a folder or a bucket prefix")
    if not (match := _SCHEME.match(text)):
        return _with_slashes(os.path.abspath(os.path.join(base, os.path.expanduser(text))))
    if match[1] not in _BUCKETS or not text[match.end() :].strip("/"):
        raise ConfigError(f"cannot use {text}; name a local path, gs://BUCKET/PREFIX or s3://BUCKET/PREFIX")
    return text.rstrip("/")


def resolved(path: str) -> str:
    return path if scheme(path) else _with_slashes(os.path.realpath(path))


def join(*parts: str) -> str:
    return "/".join([part.removesuffix("/") for part in parts if part])


def split(path: str) -> tuple[str, str]:
    """Return the folder and the name."""
    folder, slash, name = path.rpartition("/")
    if slash and not os.path.splitdrive(folder)[1]:  # The top of a disk keeps its slash.
        return folder + slash, name
    return folder, name


def folder_of(path: str) -> str:
    return split(path)[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def on_the_way(path: str) -> list[str]:
    """Return a relative path and the folders above it, the topmost first."""
    return list(accumulate(path.split("/"), join)) if path else []


def contains(outer: str, inner: str) -> bool:
    """Say whether `inner` is `outer` or lies below it, by spelling alone; `aliases` knows more."""
    return below(outer, inner) is not None


def below(outer: str, inner: str) -> str | None:
    """Return `inner` relative to `outer`, or None if it lies elsewhere."""
    start = outer.removesuffix("/") + "/"
    head = (inner + "/")[: len(start)]
    is_same = head == start if scheme(outer) else os.path.normcase(head) == os.path.normcase(start)
    return inner[len(start) :] if is_same else None


def unique_name() -> str:
    return os.urandom(12).hex()


def _with_slashes(path: str) -> str:
    return path.replace(os.path.sep, "/")
