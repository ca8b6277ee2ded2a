"""What a model is made for: a release of Paddle run in some way, or another program that reads its files."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pirlib.targets.release import Release, span


class Runtime(StrEnum):
    """The way in which Paddle runs a model. A model that is right in one is right in those after it."""

    PREDICTOR = "predictor"
    PREDICTOR_NO_ONEDNN = "predictor-no-onednn"
    EXECUTOR = "executor"


class Format(StrEnum):
    """The kind of program file; each value is its suffix."""

    JSON = "json"


class Target(NamedTuple):
    name: str
    release: Release
    """The release whose signatures it reads."""
    format: Format = Format.JSON
    runtime: Runtime | None = None
    """None for a consumer."""
    operators: frozenset[str] | None = None
    """What a consumer supports; None means all that its release has."""

    @property
    def is_consumer(self) -> bool:
        return self.runtime is None

    @property
    def file_version(self) -> int:
        return self.release.file_version

    def __str__(self) -> str:
        return named_together([self])


def named_together(targets: Sequence[Target]) -> str:
    """Name targets briefly: `Paddle 3.0.0 to 3.2.2, paddle2onnx-2.1`."""
    releases = [target.release for target in targets if not target.is_consumer]
    paddle = [f"Paddle {span(releases)}"] if releases else []
    return ", ".join(paddle + [target.name for target in targets if target.is_consumer])
