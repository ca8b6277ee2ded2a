"""Keep names and messages from users' files as text, wherever they are shown."""

from __future__ import annotations

import re

# Control characters drive terminals and break XML; the rest reorder or split the line around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def markdown_text(text: str) -> str:
    """Escape every character that Markdown, its HTML or a forge's autolinks could act on."""
    return re.sub(r"[!#$&*:<>@\[\\\]_`|~]|(?<=www)\.", lambda match: f"&#{ord(match[0])};", printable(text))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
