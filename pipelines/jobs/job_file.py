"""Read a job from YAML. A mistake is reported with its file and line."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pipelines.jobs.job import CONVERT_ONLY, MODES, PATH_FIELDS, Job
from pipelines.report.policy import FAIL_ON, Waiver
from pipelines.storage import paths
from pirlib.targets.releases import shipped_releases
from pirlib.yaml_source import Located, load_yaml


def load_job(path: str | os.PathLike[str], beam: Sequence[str] = ()) -> Job:
    """Relative paths in the file are read from the file's own folder. `beam` adds to the file's Beam options."""
    document = load_yaml(Path(path))
    folder = os.path.dirname(os.path.abspath(path))
    readers: dict[str, Callable[[Located], Any]] = {
        "mode": lambda node: node.choice("mode", MODES),
        **dict.fromkeys(PATH_FIELDS, lambda node: paths.normalised(node.text(), folder)),
        "target": lambda node: [_release(item) for item in node.one_or_more()],
        "source": _release,
        **dict.fromkeys(("include", "exclude"), lambda node: [item.text() for item in node.one_or_more()]),
        **dict.fromkeys(("include_hidden", "exact", "dry_run"), Located.boolean),
        "verify_with": lambda node: paths.normalised(node.text(), folder) if "/" in node.text() else node.text(),
        "fail_on": lambda node: node.choice("fail_on", FAIL_ON),
        "waivers": lambda node: [_waiver(item) for item in node.items()],
        "max_program_mb": Located.number,
        "workers": Located.integer,
        "beam": _beam_arguments,
    }
    nodes = document.mapping(required=("mode", "input"), optional=list(readers)[2:])
    fields = {}
    for name, node in nodes.items():
        if not node.is_null or name in ("mode", "input"):
            with node.blamed():
                fields[name] = readers[name](node)
    fields["beam"] = [*fields.get("beam", ()), *beam]
    # What is left to go wrong is a clash between keys, and it lies with one of these if the file has any.
    culprit = next((nodes[name] for name in CONVERT_ONLY if name in fields), document)
    with culprit.blamed():
        return Job(**fields)


def _release(node: Located) -> str:
    shipped_releases().named(node.text())
    return node.text()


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
