"""The errors that Paddle and its consumers print, with their causes. `patches/errors/files.yaml` has the fields."""

from __future__ import annotations

import html
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgspec
from msgspec import Struct

ERRORS_FOLDER = Path(__file__).parents[2] / "patches" / "errors"

_COLOUR = r"(?:\x1b|\\x1b|\\u001b|\\033|\^\[|\N{SYMBOL FOR ESCAPE})\[[0-9;]*[a-z]|\[[0-9;]+m"
# Escaped line breaks are those of a JSON log, NULs those of UTF-16, and frames those of a pretty traceback.
_NOISE = re.compile(rf"{_COLOUR}|\\+[nrt]|[\s\\>\u2500-\u257f]")
_QUOTES = re.compile('["`\u2018\u2019\u201c\u201d]')
_PIECE = re.compile(r".{1,65536}\S*", re.DOTALL)
"""A substitution needs many times the memory of its text, so a log is taken piece by piece."""
_TRACEBACK = re.compile(r"(?P<native>c\+\+)?traceback\(mostrecentcalllast\)")
_CHAINED = re.compile("anotherexceptionoccurred|causeofthefollowingexception")
_LONGEST_LINE_PREFIX = 300
"""What a logger puts between two lines, such as the time and a container's name."""


def squeezed(text: str) -> str:
    """Drop what terminals, logs and mail change in a text, down to the places at which its lines were broken."""
    pieces = (html.unescape(piece[0].replace("\0", "")).lower() for piece in _PIECE.finditer(text))
    return "".join(_QUOTES.sub("'", _NOISE.sub("", piece)) for piece in pieces)


def failures_in(squeezed_text: str) -> list[str]:
    """Cut a log before each failure but the first, so that what one of them shows is not taken for another's."""
    cuts = [0]
    kinds: set[str | None] = set()
    for traceback in _TRACEBACK.finditer(squeezed_text):
        start, native = traceback.start(), traceback["native"]
        is_chained = _CHAINED.search(squeezed_text, max(0, start - _LONGEST_LINE_PREFIX), start)
        # Paddle prints its own traceback below Python's.
        if kinds and not is_chained and (not native or native in kinds):
            cuts.append(start)
            kinds.clear()
        kinds.add(native)
    return [squeezed_text[start:end] for start, end in pairwise([*cuts, None])]


@cache
def _each_squeezed(texts: tuple[str, ...]) -> list[str]:
    return list(map(squeezed, texts))


def _search(pattern: str, squeezed_text: str) -> re.Match[str] | None:
    return re.search(pattern, squeezed_text, re.VERBOSE)


class Cause(Struct, frozen=True, forbid_unknown_fields=True):
    code: str = ""
    title: str = ""
    cause: str = ""
    check: str = ""
    remedy: str = ""

    def __post_init__(self) -> None:
        if bool(self.code) == bool(self.title):
            raise ValueError("a cause has either a code or a title")
        if self.title and not (self.cause and self.remedy):
            raise ValueError("without a code, the cause and the remedy must be given")


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    when: str
    causes: tuple[Cause, ...]

    def __post_init__(self) -> None:
        _check_pattern(self.when)
        _check_causes(self.causes)


class KnownError(Struct, frozen=True, forbid_unknown_fields=True):
    causes: tuple[Cause, ...]
    texts: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    variants: tuple[Variant, ...] = ()
    vague: bool = False
    last_resort: bool = False

    def __post_init__(self) -> None:
        if not (self.texts or self.patterns) or not all(_each_squeezed(self.texts)):
            raise ValueError("an error needs texts or patterns, and none may be blank")
        for pattern in self.patterns:
            _check_pattern(pattern)
        _check_causes(self.causes)

    @property
    def vagueness(self) -> int:
        return 2 if self.last_resort else int(self.vague)

    @property
    def all_causes(self) -> list[Cause]:
        return [*self.causes, *(cause for variant in self.variants for cause in variant.causes)]

    def position_in(self, squeezed_text: str) -> int | None:
        """Return where this error first shows, if it does."""
        positions = [squeezed_text.find(text) for text in _each_squeezed(self.texts)]
        positions += [match.start() for pattern in self.patterns if (match := _search(pattern, squeezed_text))]
        return min((position for position in positions if position >= 0), default=None)

    def causes_of(self, squeezed_text: str) -> tuple[Cause, ...]:
        fitting = (variant for variant in self.variants if _search(variant.when, squeezed_text))
        return next((variant.causes for variant in fitting), self.causes)


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern, re.VERBOSE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is no regular expression: {error}") from error


def _check_causes(causes: tuple[Cause, ...]) -> None:
    if not causes:
        raise ValueError("an error needs a cause")
    if len(causes) > 1 and not all(cause.check for cause in causes):
        raise ValueError("each of several causes needs a check that tells it from the others")


@cache
def known_errors(folder: Path = ERRORS_FOLDER) -> list[KnownError]:
    files = sorted(folder.glob("*.yaml"))
    return [error for file in files for error in msgspec.yaml.decode(file.read_bytes(), type=list[KnownError])]
