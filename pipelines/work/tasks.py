"""The work on one unit, from its paths to its records. It needs no Beam, and never raises for a bad model."""

from __future__ import annotations

import hashlib
import os
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec import structs

import pirlib
from pipelines.fleet.found import FoundModel, LeftBehind
from pipelines.fleet.programs import may_be_legacy
from pipelines.fleet.weights import model_files
from pipelines.real_paddle.child import UnavailableError
from pipelines.report.proof import Proof
from pipelines.report.records import Record
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.options import Options, own_catalog
from pipelines.work.surroundings import with_surroundings
from pipelines.work.units import Export, Unit
from pirlib import Code, ModelFiles, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.auditing import with_uniform_matrix
from pirlib.model.outcome import unusable
from pirlib.patch.chain import PatchChain
from pirlib.serde.sniff import FileKind

T = TypeVar("T")
Result = Record | LeftBehind


class Examined(NamedTuple):
    model: FoundModel
    outcome: Outcome
    input_sha256: str | None = None
    needs: frozenset[str] = frozenset()
    """The weights files that the program reads, whether they are there or not."""
    original: bytes = b""
    verified_with: str | None = None
    proof: Proof | None = None

    def blocked(self, problem: Problem) -> Examined:
        diagnostics = [problem.diagnostic(), *self.outcome.diagnostics]
        outcome = structs.replace(
            self.outcome, status=Status.BLOCKED, data=None, changes=[], at_risk=False, diagnostics=diagnostics
        )
        return self._replace(outcome=outcome)


@dataclass(frozen=True)
class Task(ABC):
    """It pickles, so it carries a job's settings, and a user's patches, to any worker."""

    storage: Storage
    options: Options

    def __call__(self, unit: Unit) -> list[Result]:
        done = guarded(partial(self._work, unit))
        return self.failed(unit, done) if isinstance(done, Problem) else done

    def rest(self) -> None:  # noqa: B027 - Most tasks have nothing to do.
        """Called when a bundle of units is done."""

    @abstractmethod
    def failed(self, unit: Unit, problem: Problem) -> list[Result]:
        """Give the results of a unit whose work broke off."""

    @abstractmethod
    def _work(self, unit: Unit) -> list[Result]: ...

    @abstractmethod
    def _ask_pirlib(self, data: bytes, files: ModelFiles) -> Outcome: ...

    @abstractmethod
    def _addressed(self, outcome: Outcome) -> Outcome:
        """Complete the outcome of a file that pirlib never saw."""

    def _examine(self, model: FoundModel) -> Examined:
        if model.problem:
            return self._error(model, model.problem)
        examined = guarded(partial(self._read_and_ask, model))
        return self._error(model, examined) if isinstance(examined, Problem) else examined

    def _error(self, model: FoundModel, problem: Problem) -> Examined:
        return Examined(model, self._addressed(Outcome(status=Status.ERROR, diagnostics=[problem.diagnostic()])))

    def _read_and_ask(self, model: FoundModel) -> Examined:
        data = self._read(model)
        if isinstance(data, Problem):
            return Examined(model, self._addressed(unusable(data)))
        files, asked_for = model_files(self.storage, model)
        outcome = with_surroundings(self._ask_pirlib(data, files), model, self.storage, self.options.targets)
        return Examined(model, outcome, _sha256(data), frozenset(asked_for), data)

    def _read(self, model: FoundModel) -> bytes | Problem:
        if model.kind not in (FileKind.PROGRAM, FileKind.OTHER_JSON) and not may_be_legacy(model):
            return model.kind.problem
        size = model.entry.size
        limit = self.options.max_program_mb
        if size <= limit * 2**20:
            with self.storage.open(model.file(model.entry).path, size, ahead=size) as stream:
                size = stream.seek(0, os.SEEK_END)  # It may have grown, or been stored compressed.
                if size <= limit * 2**20:
                    stream.seek(0)
                    return stream.read(size)
        return Problem(Code.TOO_LARGE, f"the file has {size:,} bytes; the limit is {limit:g} MB")


@dataclass(frozen=True)
class AuditTask(Task):
    patches: PatchChain | None = None

    def failed(self, unit: Unit, problem: Problem) -> list[Result]:
        return self._records(unit, partial(self._error, problem=problem))

    def _work(self, unit: Unit) -> list[Result]:
        return self._records(unit, self._examine)

    def _records(self, unit: Unit, examine: Callable[[FoundModel], Examined]) -> list[Result]:
        """An audit copies nothing, so a loose file is no work."""
        return list(records_of(unit, list(map(examine, unit.models)))) if isinstance(unit, Export) else []

    def _ask_pirlib(self, data: bytes, files: ModelFiles) -> Outcome:
        options = self.options
        return pirlib.audit(
            data,
            to=options.target,
            source=options.source,
            files=files,
            runtime=options.runtime,
            patches=self.patches,
            catalog=own_catalog(options),
        )

    def _addressed(self, outcome: Outcome) -> Outcome:
        outcome = with_uniform_matrix(outcome, self.options.targets)
        return structs.replace(outcome, runtime=self.options.runtime)


def records_of(export: Export, examined: list[Examined]) -> Iterator[Record]:
    """Where two roots have one path, the records carry the whole path, so that neither hides the other."""
    for one, copies in zip(examined, export.copies, strict=True):
        model, outcome = one.model, one.outcome
        if outcome.file_version is None:
            outcome = structs.replace(outcome, file_version=model.file_version)
        path = paths.join(model.root, model.path) if export.rival else model.path
        record = Record.of(path, outcome, one.input_sha256, _sha256(outcome.data))
        yield from [structs.replace(record, verified_with=one.verified_with, proof=one.proof)] * copies


def guarded(work: Callable[[], T]) -> T | Problem:
    """Retry what may pass, and put any other failure into words."""
    try:
        return with_retries(work)
    except OSError as error:
        return Problem(Code.STORAGE_ERROR, describe(error))
    except UnavailableError as error:
        return Problem(Code.PADDLE_UNAVAILABLE, str(error))
    except MemoryError:
        return Problem(Code.OUT_OF_MEMORY, "the worker ran out of memory on this model")
    except Exception as error:  # One model's bug must not cost the others their run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        return Problem(Code.INTERNAL_ERROR, f"{type(error).__name__} at {where}: {error}")


def _sha256(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()
