"""Learn a release that pirfleet does not know from an interpreter that has it."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pipelines.real_paddle.child import PaddleError
from pipelines.real_paddle.engines import paddle_engine
from pipelines.real_paddle.interpreters import Interpreters
from pirlib import ConfigError
from pirlib.patch.catalog import Catalog, catalog_from, patch_file
from pirlib.targets.release import numbers_of
from pirlib.targets.releases import SHIPPED, Releases

_folders: list[tempfile.TemporaryDirectory[str]] = []


def having_learnt(catalog: Catalog | None, interpreters: Mapping[str, str]) -> Catalog | None:
    """Add each release that is later than all known ones. None stands for the shipped catalog."""
    for release in sorted(filter(catalog_from(catalog).releases.is_later, interpreters), key=numbers_of):
        catalog = _with_release(catalog_from(catalog), release, interpreters[release])
    return catalog


@cache
def _with_release(catalog: Catalog, release: str, python: str) -> Catalog:
    """As `patch signatures` and `patch draft` would add it."""
    from pirlib.authoring.drafting import learnt_patch
    from pirlib.authoring.extraction import store, wheel_from

    child = Interpreters({release: python}).child(paddle_engine(release))
    try:
        with child.reserved():
            wheel = wheel_from(child.ask("signatures"))._replace(release=release)
    except PaddleError as error:
        raise ConfigError(f"the Paddle in {python} {error}; it must be a wheel for Linux x86-64") from error
    _folders.append(tempfile.TemporaryDirectory(prefix="pirfleet-"))
    folder = Path(_folders[-1].name)
    if catalog.releases.folder != SHIPPED:
        shutil.copytree(catalog.releases.folder, folder, dirs_exist_ok=True)
    store(wheel, folder, is_learnt=True)
    newer = Releases(folder).named(release)
    assert newer.parent
    (folder / patch_file(newer)).write_text(learnt_patch(newer.parent, newer), "utf-8")
    return Catalog(folder)
