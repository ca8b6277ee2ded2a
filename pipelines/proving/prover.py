"""Prove one model: find what it needs, stage it, and hold its trial."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

import pirlib
from pipelines.discovery.companions import InputFiles
from pipelines.discovery.found import FoundModel
from pipelines.proving.given_inputs import read_inputs
from pipelines.proving.interface import UnprovedError, interface_of
from pipelines.proving.staging import fetched, staged, weight_files
from pipelines.proving.trial import Conclusion, Side, concluded, run_trial
from pipelines.real_paddle.engines import Engine, engine_named, paddle_engine, runtime_of
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.report.proof import Proof, ProofResult
from pipelines.report.records import as_unicode
from pipelines.storage import Storage, paths
from pipelines.storage.store import File
from pirlib import Code, Program
from pirlib.model.reading import Reading, UntranslatableError, read
from pirlib.patch.catalog import Catalog, catalog_from
from pirlib.targets.release import FORK_MARK
from pirlib.targets.releases import shipped_releases
from pirlib.targets.target import LEGACY_RELEASE, Format, Runtime, Target

_one_at_a_time = threading.Lock()
"""A remote worker has many threads, but the disk and the memory for one model."""


class Subject(NamedTuple):
    """A program, and the model whose weights it reads."""

    data: bytes
    model: FoundModel
    storage: Storage
    name: str = ""
    """What it is served as, since Paddle goes by the suffix. Without one, it gets that of its format."""


class Prover(NamedTuple):
    storage: Storage
    interpreters: Interpreters
    target: Target
    catalog: Catalog | None = None

    def prove(
        self, original: Subject, converted: Subject, savers: Sequence[str], inputs: InputFiles | None
    ) -> Conclusion:
        """`savers` are the releases that could have saved the original, oldest first.

        Raises `UnavailableError` if a Paddle cannot be had, and `OSError` if a file cannot.
        """
        evidence = Proof(ProofResult.NOT_RUN, runtime=runtime_of(self.target))
        try:
            with _one_at_a_time, tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch:
                reading = _read(original)
                interface = interface_of(reading.program)
                source = paddle_engine(LEGACY_RELEASE if reading.legacy else self._saver(savers))
                loadable = _loadable(original.data, reading, source, catalog_from(self.catalog))
                programs = self._stage(original._replace(data=loadable), reading.program, converted, Path(scratch))
                given = read_inputs(self._fetch(inputs.files, Path(scratch)), interface.inputs) if inputs else None
                old = self._side(programs[0], source, Runtime.EXECUTOR)
                new = self._side(programs[1], engine_named(self.target.name), runtime_of(self.target))
                evidence = structs.replace(
                    evidence,
                    source_release=old.child.version(),
                    target_release=new.child.version(),
                    repaired=loadable != original.data,
                    inputs_file=as_unicode(inputs.name) if inputs else None,
                    unused_arrays=list(map(as_unicode, given.unused)) if given else [],
                )
                return run_trial(old, new, interface, given.feeds if given else None, evidence)
        except UnprovedError as error:
            return concluded(evidence, error.problem)

    def _fetch(self, files: Sequence[File], scratch: Path) -> list[Path]:
        return list(filter(None, (fetched(self.storage, [file], scratch / paths.name_of(file.path)) for file in files)))

    def _saver(self, savers: Sequence[str]) -> str:
        """They all give the program one meaning, so one that is at hand spares an installation."""
        named = [release for release in savers if release in self.interpreters.named]
        stock = [release for release in savers if FORK_MARK not in release]
        return (named or [release for release in savers if release == self.target.name] or stock or savers)[-1]

    def _stage(self, original: Subject, program: Program, converted: Subject, scratch: Path) -> tuple[Path, Path]:
        old_weights = fetched(
            original.storage, weight_files(original.storage, original.model, program), scratch / "old"
        )
        new_weights = old_weights
        if self.target.format is Format.ONNX:
            (exported := scratch / "converted.onnx").write_bytes(converted.data)
            return staged(original.data, old_weights, scratch / "original"), exported
        if (converted.model, converted.storage) != (original.model, original.storage):
            files = weight_files(converted.storage, converted.model, _read(converted).program)
            new_weights = fetched(converted.storage, files, scratch / "new")
        return (
            staged(original.data, old_weights, scratch / "original"),
            staged(converted.data, new_weights, scratch / "converted", Path(converted.name).suffix),
        )

    def _side(self, program: Path, engine: Engine, runtime: str) -> Side:
        return Side(program, self.interpreters.child(engine), runtime, engine.label)


def _read(subject: Subject) -> Reading:
    try:
        return read(subject.data, pirlib.ModelFiles(subject.model.name, None), shipped_releases())
    except UntranslatableError as error:
        blocker = error.legacy.findings[0]
        raise UnprovedError(Code.UNPROVED_OPERATOR, f"{blocker.operator or 'the program'}: {blocker.message}") from None


def _loadable(data: bytes, reading: Reading, source: Engine, catalog: Catalog) -> bytes:
    """No release loads a file in UTF-16, with a misspelt NaN or with another's stamp, so there a repair stands in."""
    if reading.legacy:
        return data
    release = catalog.releases.named(source.name)
    if release.is_prerelease or (not reading.defects and reading.program.version == release.file_version):
        return data
    repaired = pirlib.convert(data, to=source.name, source=source.name, runtime=Runtime.EXECUTOR, catalog=catalog)
    return repaired.data or data
