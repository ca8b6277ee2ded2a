"""What a model is made for: a release of Paddle run in some way, or another program that reads its files."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pirlib.targets.release import Release, span

LEGACY_RELEASE = "2.6.2"
"""The last release of the legacy format. Translations follow its definitions, defaults and results."""
ONNX = "onnx"
"""As a target, it is the consumer that exports ONNX. A job then also runs that."""
ONNX_EXPORTER = "paddle2onnx-2.1"


class Runtime(StrEnum):
    """The way in which Paddle runs a model. A model that is right in one is right in those after it."""

    PREDICTOR = "predictor"
    PREDICTOR_NO_ONEDNN = "predictor-no-onednn"
    EXECUTOR = "executor"


class Format(StrEnum):
    """The kind of program file; each value is its suffix."""

    JSON = "json"
    PDMODEL = "pdmodel"
    ONNX = "onnx"


class Target(NamedTuple):
    name: str
    release: Release
    """The release whose signatures it reads, or from which its legacy programs are translated."""
    format: Format = Format.JSON
    runtime: Runtime | None = None
    """None for a consumer."""

    @property
    def is_consumer(self) -> bool:
        return self.runtime is None

    @property
    def is_legacy(self) -> bool:
        return self.format is Format.PDMODEL

    @property
    def is_paddle3(self) -> bool:
        """Whether it is a release of Paddle 3, and so has all that its signatures declare."""
        return not self.is_consumer and not self.is_legacy

    @property
    def release_name(self) -> str:
        """The release of Paddle that it is, or whose files it reads."""
        return LEGACY_RELEASE if self.is_legacy else self.release.name

    @property
    def file_version(self) -> int:
        return self.release.file_version

    def __str__(self) -> str:
        return named_together([self])


def named_together(targets: Sequence[Target]) -> str:
    """Name targets as one subject: `each of Paddle 3.0.0 to 3.2.2 and openvino`."""
    legacy = [target.name for target in targets if target.is_legacy and not target.is_consumer]
    line = span(target.release for target in targets if target.is_paddle3)
    releases = ", ".join(filter(None, [*legacy, line]))
    paddle = [f"Paddle {releases}"] if releases else []
    names = paddle + [target.name for target in targets if target.is_consumer]
    return f"each of {', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
