"""The check of `--prove`, for two models that a user names."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

import pirlib
from pipelines.discovery.companions import InputFiles, inputs_beside, inputs_in
from pipelines.discovery.found import FoundModel
from pipelines.discovery.naming import programs_at
from pipelines.real_paddle.interpreters import Interpreters, by_engine
from pipelines.report.proof import Proof
from pipelines.storage import Storage, paths
from pipelines.work import preflight
from pipelines.work.options import Options
from pirlib import ConfigError, Status
from pirlib.serde.sniff import FileKind
from pirlib.targets.releases import shipped_releases
from pirlib.targets.target import LEGACY_RELEASE

_Path = str | os.PathLike[str]


class _Named(NamedTuple):
    data: bytes
    model: FoundModel
    storage: Storage
    savers: list[str]


@preflight.blaming_the_job()
def prove(
    original: _Path,
    converted: _Path,
    *,
    to: str | None = None,
    runtime: str = Options.runtime,
    source: str | None = None,
    inputs: _Path | None = None,
    paddle: Mapping[str, _Path] | None = None,
) -> Proof:
    """Run `original` in the release that saved it and `converted` in `to`, and compare their outputs.

    Each is a program, or a folder or archive that holds one. `to` is by default what `converted` is stamped for.
    `inputs` names an `.npz` file, or a folder of them, in place of those beside the original.
    The rest are as for `pirfleet convert`. A bad argument, or a Paddle that cannot be had, raises `ConfigError`.
    """
    from pipelines.proving.prover import Prover, Subject  # Imports NumPy, which `import pipelines` must not.

    preflight.check_platform()
    storage = Storage()
    interpreters = Interpreters(by_engine(paddle or {}))
    with ExitStack() as stack:
        old = _named(stack, paths.normalised(original), source)
        # A translation lies beside its original.
        wants_legacy = shipped_releases().target(to).is_legacy if to else old.model.kind is not FileKind.LEGACY
        new = _named(stack, paths.normalised(converted), None, wants_legacy)
        target = shipped_releases().target(to or new.savers[-1], runtime)
        given = _files(storage, paths.normalised(inputs)) if inputs else inputs_beside(old.storage, old.model)
        prover = Prover(storage if inputs else old.storage, interpreters, target)
        return prover.prove(Subject(*old[:3]), Subject(*new[:3], new.model.name), old.savers, given).proof


def _named(stack: ExitStack, path: str, source: str | None, wants_legacy: bool | None = None) -> _Named:
    storage, models = stack.enter_context(programs_at(Storage(), path))
    models = [model for model in models if (model.kind is FileKind.LEGACY) == wants_legacy] or models
    if len(models) != 1:
        raise ConfigError(f"{path} holds {len(models) or 'no'} programs; name one .json or .pdmodel file")
    (model,) = models
    if model.problem:
        raise ConfigError(f"{path} does not exist, or cannot be read; name a program, or a folder that holds one")
    data = storage.read(model.file(model.entry).path)
    outcome = pirlib.audit(data, source=source, runtime="executor")
    if outcome.legacy_version is not None:
        return _Named(data, model, storage, [LEGACY_RELEASE])
    if not outcome.source_releases or outcome.status is Status.BLOCKED:
        raise ConfigError(f"{path} cannot be run: {outcome.diagnostics[0].message}. {outcome.diagnostics[0].remedy}")
    return _Named(data, model, storage, outcome.source_releases)


def _files(storage: Storage, path: str) -> InputFiles:
    if not (files := [file] if (file := storage.file(path)) else inputs_in(storage, path)):
        raise ConfigError(f"{path} does not exist, or is empty; name an .npz file of inputs, or a folder of them")
    return InputFiles(paths.name_of(path), files)
