"""Find the interpreter for an engine: the one that the user named, or else an installed one."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pipelines.real_paddle.child import Child, UnavailableError, child_in
from pipelines.real_paddle.engines import Engine
from pipelines.real_paddle.installing import installed_python, own_python
from pirlib import ConfigError
from pirlib.targets.release import as_on_pypi
from pirlib.targets.releases import Releases, shipped_releases

Named = Mapping[str, str | os.PathLike[str]] | Sequence[str] | str
"""Interpreters by release, or as `RELEASE=PYTHON` texts."""


class Interpreters(NamedTuple):
    named: Mapping[str, str] = {}
    may_install: bool = True

    def python(self, engine: Engine) -> str:
        """Install the engine if need be, or raise `UnavailableError`."""
        if engine.name not in self.named and not self.may_install:
            raise UnavailableError(lacking(engine))
        if engine.name not in self.named and not engine.pip_arguments:
            raise UnavailableError(
                f"a fork cannot be installed; name its interpreter with --paddle {engine.name}=PYTHON"
            )
        return self.named.get(engine.name) or own_python(engine) or installed_python(engine)

    def child(self, engine: Engine) -> Child:
        """Return the engine's running child, or raise `UnavailableError`."""
        python = self.python(engine)
        child = child_in(python, engine.modules)
        if not engine.accepts(version := child.version()):
            remedy = f"name one that has it with --paddle {engine.name}=PYTHON"
            raise UnavailableError(f"{python} has {engine.modules[0]} {version}, not {engine.label}; {remedy}")
        return child


def lacking(engine: Engine) -> str:
    return f"remote workers install nothing; name their {engine.label} with --paddle {engine.name}=PYTHON"


def by_engine(named: Named, releases: Releases | None = None) -> dict[str, str]:
    """Key interpreters by the name of their engine. Raise `ConfigError` for a mistake."""
    texts = [named] if isinstance(named, str) else named
    pairs = texts.items() if isinstance(texts, Mapping) else map(_split, texts)
    interpreters: dict[str, str] = {}
    for release, python in pairs:
        name = _engine_name(str(release).strip(), releases or shipped_releases())
        path = os.path.expanduser(os.fspath(python).strip())
        if not path:
            raise ConfigError(f"no interpreter is named for {name}; write {name}=PYTHON")
        if interpreters.setdefault(name, path) != path:
            raise ConfigError(f"two interpreters are named for {name}; keep one")
    return interpreters


def _engine_name(given: str, releases: Releases) -> str:
    """A pre-release is no target, but runs the originals that it saved."""
    is_prerelease = any(release.is_prerelease and release.name == as_on_pypi(given) for release in releases.sources)
    return as_on_pypi(given) if is_prerelease or releases.is_later(as_on_pypi(given)) else releases.target(given).name


def _split(text: str) -> tuple[str, str]:
    release, equals, python = text.partition("=")
    if not equals:
        raise ConfigError(f"{text!r} names no release; write RELEASE=PYTHON, such as 3.3.1=/opt/paddle/bin/python")
    return release, python
