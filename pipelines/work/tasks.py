"""The work on one unit, from its paths to its records. It needs no Beam, and never raises for a bad model."""

from __future__ import annotations

import os
import traceback
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from msgspec import structs

import pirlib
from pipelines.discovery.companions import model_files
from pipelines.discovery.found import FoundModel, LeftBehind
from pipelines.discovery.programs import may_be_legacy
from pipelines.real_paddle.child import UnavailableError
from pipelines.report.proof import Proof
from pipelines.report.records import Record, as_unicode
from pipelines.report.waivers import Waived
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.options import Options, own_catalog
from pipelines.work.sidecars import with_sidecars
from pipelines.work.twins import Forms, by_stem, forms_of
from pipelines.work.units import Export, Unit
from pirlib import Code, ModelFiles, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.auditing import joined, with_uniform_matrix
from pirlib.model.outcome import unusable
from pirlib.patch.chain import PatchChain
from pirlib.serde.origin import checksum
from pirlib.serde.sniff import FileKind
from pirlib.targets.target import Target

T = TypeVar("T")
Output = Record | LeftBehind


class Examined(NamedTuple):
    model: FoundModel
    outcome: Outcome
    input_sha256: str | None = None
    needs: frozenset[str] = frozenset()
    """The weights files that the program reads, whether they are there or not."""
    original: bytes = b""
    verified_with: str | None = None
    proof: Proof | None = None

    def blocked(self, problem: Problem, remedy: str | None = None) -> Examined:
        refusal = structs.replace(problem.diagnostic(), remedy=remedy or problem.code.remedy)
        diagnostics = [refusal, *self.outcome.diagnostics]
        outcome = structs.replace(self.outcome, status=Status.BLOCKED, data=None, changes=[], diagnostics=diagnostics)
        return self._replace(outcome=outcome)


@dataclass(frozen=True)
class Task(ABC):
    """It pickles, so it carries a job's settings, and a user's patches, to any worker."""

    storage: Storage
    options: Options

    def __call__(self, unit: Unit) -> list[Output]:
        done = guarded(partial(self._work, unit))
        return self.failed(unit, done) if isinstance(done, Problem) else done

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
        diagnostics = [*examined.outcome.diagnostics, *(note.diagnostic() for note in notes)]
        outcome = structs.replace(examined.outcome, diagnostics=diagnostics)
        return examined._replace(model=forms.with_the_others(model), outcome=outcome)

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
            path = paths.join(model.root, model.path) if export.rival else model.path
            record = Record.of(path, outcome, one.input_sha256, checksum(outcome.data) if outcome.data else None)
            is_survey = self.options.mode == "audit" and not self.options.target
            record = structs.replace(record, verified_with=one.verified_with, proof=one.proof)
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


@dataclass(frozen=True)
class AuditTask(Task):
    patches: PatchChain | None = None

    def failed(self, unit: Unit, problem: Problem) -> list[Output]:
        return list(self._records(unit, self._failed(unit, problem))) if isinstance(unit, Export) else []

    def _work(self, unit: Unit) -> list[Output]:
        if not isinstance(unit, Export):  # An audit copies nothing, so a loose file is no work.
            return []
        return list(self._records(unit, list(map(self._audit, self._forms(unit.models)))))

    def _audit(self, forms: Forms) -> Examined:
        """Each target is asked about the form that it would get."""
        targets = self.options.targets
        by_source = defaultdict(list)
        for target in targets:
            by_source[forms.source(target.format).name].append(target)
        parts = [self._examine(forms, group) for group in by_source.values()]
        return parts[-1]._replace(outcome=joined([part.outcome for part in parts], targets))

    def _ask_pirlib(self, data: bytes, files: ModelFiles, model: FoundModel, targets: list[Target]) -> Outcome:
        options = self.options
        return pirlib.audit(
            data,
            to=[target.name for target in targets],
            source=options.source,
            exact=options.exact,
            files=files,
            runtime=options.runtime,
            patches=self.patches,
            catalog=own_catalog(options),
        )

    def _addressed(self, outcome: Outcome, model: FoundModel, targets: list[Target]) -> Outcome:
        return structs.replace(with_uniform_matrix(outcome, targets), runtime=self.options.runtime)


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
