"""Read a job from YAML. A mistake is reported with its file and line."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pipelines.jobs.job import PATH_FIELDS, Job
from pipelines.real_paddle.interpreters import by_engine
from pipelines.real_paddle.learning import having_learnt
from pipelines.report.policy import FAIL_ON
from pipelines.report.waivers import Waiver, check_code
from pipelines.storage import paths
from pipelines.work.options import CONVERT_ONLY, MODES
from pirlib.patch.catalog import catalog_from
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime
from pirlib.yaml_source import Located, load_yaml

_Reader = Callable[[Located], Any]
_REQUIRED = ("mode", "input")
_READERS_BY_TYPE: dict[object, _Reader] = {
    "bool": Located.boolean,
    "float": Located.number,
    "int | None": Located.integer,
    "Sequence[str]": lambda node: [item.text() for item in node.one_or_more()],
}


def load_job(path: str | os.PathLike[str], beam: Sequence[str] = ()) -> Job:
    """Relative paths in the file are read from the file's own folder. `beam` adds to the file's Beam options."""
    document = load_yaml(Path(path))
    folder = os.path.dirname(os.path.abspath(path))
    readers = _readers(folder, _releases(document, folder))
    nodes = document.mapping(required=_REQUIRED, optional=[name for name in readers if name not in _REQUIRED])
    fields = {}
    for name, node in nodes.items():
        if not node.is_null or name in _REQUIRED:
            with node.blamed():
                fields[name] = readers[name](node)
    fields["beam"] = [*fields.get("beam", ()), *beam]
    # What is left to go wrong is a clash between keys, and it lies with one of these if the file has any.
    culprit = next((nodes[name] for name in CONVERT_ONLY if name in fields), document)
    with culprit.blamed():
        return Job(**fields)


def _releases(document: Located, folder: str) -> Releases:
    given = {key: node for key, node in document.entries().items() if not node.is_null} if document.is_mapping else {}
    catalog = None
    if (node := given.get("catalog")) is not None:
        with node.blamed():
            catalog = catalog_from(paths.normalised(node.text(), folder))
    if (node := given.get("paddle")) is not None:
        with node.blamed():
            catalog = having_learnt(catalog, _interpreters(node, folder, catalog_from(catalog).releases))
    return catalog_from(catalog).releases


def _readers(folder: str, releases: Releases) -> dict[str, _Reader]:
    """A field of a plain type needs no entry here."""
    plain = {f.name: _READERS_BY_TYPE[f.type] for f in dataclasses.fields(Job) if f.type in _READERS_BY_TYPE}
    return plain | {
        **dict.fromkeys(PATH_FIELDS, lambda node: paths.normalised(node.text(), folder)),
        "mode": lambda node: node.choice("mode", MODES),
        "target": lambda node: [_target(item, releases) for item in node.one_or_more()],
        "runtime": lambda node: node.choice("runtime", list(Runtime)),
        "source": lambda node: _release(node, releases),
        "verify_with": lambda node: _interpreter(node.text(), folder),
        "paddle": lambda node: _interpreters(node, folder, releases),
        "fail_on": lambda node: node.choice("fail_on", FAIL_ON),
        "waivers": lambda node: [_waiver(item) for item in node.items()],
        "allow": lambda node: [_code(item) for item in node.one_or_more()],
        "beam": _beam_arguments,
    }


def _target(node: Located, releases: Releases) -> str:
    releases.target(node.text())
    return node.text()


def _code(node: Located) -> str:
    check_code(node.text())
    return node.text()


def _release(node: Located, releases: Releases) -> str:
    releases.named(node.text())
    return node.text()


def _interpreter(python: str, folder: str) -> str:
    """A bare name is looked up on PATH."""
    return paths.normalised(python, folder) if "/" in python else python


def _interpreters(node: Located, folder: str, releases: Releases) -> dict[str, str]:
    """They are a mapping from releases, or are written as the flag has them."""
    if node.is_mapping:
        named = by_engine({release: python.text() for release, python in node.entries().items()}, releases)
    else:
        named = by_engine([item.text() for item in node.one_or_more()], releases)
    return {name: _interpreter(python, folder) for name, python in named.items()}


def _waiver(node: Located) -> Waiver:
    fields = node.mapping(required=("code", "reason", "expires"), optional=("path",))
    with node.blamed():
        return Waiver(
            code=fields["code"].text(),
            path=fields["path"].text() if "path" in fields else "*",
            reason=fields["reason"].text(),
            expires=fields["expires"].date(),
        )


def _beam_arguments(node: Located) -> list[str]:
    """Spell the options as flags: `true` is the bare flag, and a list repeats it."""
    arguments = []
    for name, value in node.entries().items():
        for text in (item.text() for item in value.one_or_more()):
            if text.lower() != "false":
                arguments.append(f"--{name}" if text.lower() == "true" and name != "dry_run" else f"--{name}={text}")
    return arguments
