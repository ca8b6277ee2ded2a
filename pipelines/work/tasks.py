"""The work on one unit, from its paths to its records. It needs no Beam, and never raises for a bad model."""

from __future__ import annotations

import os
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from msgspec import structs

from pipelines.archives.members import ArchiveError
from pipelines.discovery.companions import model_files
from pipelines.discovery.found import AlreadyDone, FoundModel, LeftBehind
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import may_be_legacy
from pipelines.real_paddle.child import UnavailableError
from pipelines.report.proof import Proof
from pipelines.report.records import Record, as_unicode
from pipelines.report.waivers import Waived
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.options import Options
from pipelines.work.sidecars import with_sidecars
from pipelines.work.twins import Forms, by_stem, forms_of
from pipelines.work.units import Export, Unit
from pirlib import Code, Diagnostic, ModelFiles, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.outcome import unusable
from pirlib.patch.chain import PatchChain
from pirlib.serde.origin import checksum
from pirlib.serde.sniff import FileKind
from pirlib.targets.target import Target

T = TypeVar("T")
Output = Record | LeftBehind | AlreadyDone


class Examined(NamedTuple):
    model: FoundModel
    outcome: Outcome
    input_sha256: str | None = None
    needs: frozenset[str] = frozenset()
    """The weights files that the program reads, whether they are there or not."""
    original: bytes = b""
    verified_with: str | None = None
    proof: Proof | None = None
    onnx_opset: int | None = None

    def blocked(self, problem: Problem, remedy: str | None = None) -> Examined:
        refusal = structs.replace(problem.diagnostic(), remedy=remedy or problem.code.remedy)
        diagnostics = [refusal, *self.outcome.diagnostics]
        outcome = structs.replace(self.outcome, status=Status.BLOCKED, data=None, changes=[], diagnostics=diagnostics)
        return self._replace(outcome=outcome)

    def noting(self, *remarks: Diagnostic) -> Examined:
        return self._replace(outcome=structs.replace(self.outcome, diagnostics=[*self.outcome.diagnostics, *remarks]))


@dataclass(frozen=True)
class Task(ABC):
    """It pickles, so it carries a job's settings, and a user's patches, to any worker."""

    storage: Storage
    options: Options
    patches: PatchChain | None
    selections: Sequence[Selection]
    """They hold inside archives too. What they exclude is not opened, even for the inputs of a proof."""

    def __call__(self, unit: Unit) -> list[Output]:
        done = guarded(partial(self._work, unit))
        return self.failed(unit, done) if isinstance(done, Problem) else done

    def round_of(self, unit: Unit) -> int:
        """A unit is done after all those of earlier rounds."""
        return 0

    def rest(self) -> None:  # noqa: B027 - Most tasks have nothing to do.
        """Called when a bundle of units is done."""

    @abstractmethod
    def failed(self, unit: Unit, problem: Problem) -> list[Output]:
        """Give the results of a unit whose work broke off."""

    @abstractmethod
    def _work(self, unit: Unit) -> list[Output]: ...

    @abstractmethod
    def _ask_pirlib(self, data: bytes, files: ModelFiles, model: FoundModel, targets: list[Target]) -> Outcome: ...

    @abstractmethod
    def _addressed(self, outcome: Outcome, model: FoundModel, targets: list[Target]) -> Outcome:
        """Complete the outcome of a file that pirlib never saw."""

    @cached_property
    def _waived(self) -> Waived:
        return Waived(self.options.waivers, self.options.allow, self.options.today)

    def _forms(self, models: list[FoundModel]) -> list[Forms]:
        def read(model: FoundModel) -> bytes:
            data = self._read(model)
            return b"" if isinstance(data, Problem) else data

        return [forms_of(group, read, self.storage) for group in by_stem(models)]

    def _examine(self, forms: Forms, targets: list[Target]) -> Examined:
        """The targets must all take the same one of the forms."""
        model = forms.source(targets[0].format)
        examined: Examined | Problem = model.problem or guarded(partial(self._read_and_ask, model, targets))
        if isinstance(examined, Problem):
            examined = self._error(model, examined, targets)
        notes = [
            Problem(Code.STALE_TRANSLATION, f"{old.name} was made from an earlier original") for old in forms.stale
        ]
        return examined.noting(*(note.diagnostic() for note in notes))._replace(model=forms.with_the_others(model))

    def _is_wanted(self, path: str) -> bool:
        return not self.selections or any(selection.takes(path) for selection in self.selections)

    def _refused_archive(self, model: FoundModel, error: ArchiveError) -> Examined:
        outcome = unusable(Problem(Code.ARCHIVED_MODEL, f"the archive {error}"))
        return Examined(model, self._addressed(outcome, model, self.options.targets))

    def _error(self, model: FoundModel, problem: Problem, targets: list[Target] | None = None) -> Examined:
        outcome = Outcome(status=Status.ERROR, diagnostics=[problem.diagnostic()])
        return Examined(model, self._addressed(outcome, model, targets or self.options.targets))

    def _failed(self, export: Export, problem: Problem) -> list[Examined]:
        format = self.options.targets[-1].format
        sources = [(forms, forms.source(format)) for forms in map(Forms, by_stem(export.models))]
        return [self._error(forms.with_the_others(source), problem) for forms, source in sources]

    def _read_and_ask(self, model: FoundModel, targets: list[Target]) -> Examined:
        data = self._read(model)
        if model.rival_weights:
            data = Problem(Code.WEIGHTS_AMBIGUOUS, f"the weights could be {model.weights} or {model.rival_weights}")
        if isinstance(data, Problem):
            return Examined(model, self._addressed(unusable(data), model, targets))
        files, asked_for = model_files(self.storage, model)
        outcome = with_sidecars(self._ask_pirlib(data, files, model, targets), model, self.storage, targets)
        return Examined(model, outcome, checksum(data), frozenset(asked_for), data)

    def _records(self, export: Export, examined: list[Examined]) -> Iterator[Record]:
        """Where two roots have one path, the records carry the whole path, so that neither hides the other."""
        together = [as_unicode(one.model.path) for one in examined] if len(examined) > 1 else []
        for one in examined:
            model, outcome = one.model, one.outcome
            if outcome.file_version is None:
                outcome = structs.replace(outcome, file_version=model.file_version)
            path = paths.join(export.root, model.path) if export.rival else model.path
            record = Record.of(path, outcome, one.input_sha256, checksum(outcome.data) if outcome.data else None)
            is_survey = self.options.mode == "audit" and not self.options.target
            record = structs.replace(
                record, verified_with=one.verified_with, proof=one.proof, onnx_opset=one.onnx_opset
            )
            record = structs.replace(record, survey=is_survey, export=together)
            yield from [self._waived.noted_in(record)] * export.copies[model.path]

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
