"""The work on one model, from its path to its record. It needs no Beam, and never raises for a bad model."""

from __future__ import annotations

import hashlib
import os
import traceback
from functools import partial

from msgspec import Struct, structs

import pirlib
from pipelines.fleet.discovery import FoundModel, describe, stem
from pipelines.fleet.publishing import Destination, publish
from pipelines.real_paddle.session import paddle_verifier
from pipelines.report.records import Record
from pipelines.storage import Storage, paths, with_retries
from pirlib import Code, ModelFiles, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.auditing import with_uniform_matrix
from pirlib.model.loaded import unusable
from pirlib.patch.chain import PatchChain
from pirlib.serde.sniff import FileKind
from pirlib.targets.releases import shipped_releases

DEFAULT_MAX_PROGRAM_MB = 512


class Task(Struct, frozen=True, kw_only=True):
    """A job's settings for one model. It pickles, so it carries them, and a user's patches, to any worker."""

    storage: Storage
    source: str | None = None
    max_program_mb: float = DEFAULT_MAX_PROGRAM_MB

    def __call__(self, model: FoundModel) -> Record:
        if model.error:
            return self.failed(model, Problem(Code.STORAGE_ERROR, model.error))
        try:
            return with_retries(partial(self._attempt, model))
        except OSError as error:
            return self.failed(model, Problem(Code.STORAGE_ERROR, describe(error)))
        except Exception as error:  # One model's bug must not cost the others their run.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
            return self.failed(model, Problem(Code.INTERNAL_ERROR, f"{type(error).__name__} at {where}: {error}"))

    def failed(self, model: FoundModel, problem: Problem) -> Record:
        return Record.of(model, self._unexamined(Outcome(status=Status.ERROR, diagnostics=[problem.diagnostic()])))

    def tidy(self) -> None:
        """Called when a bundle of models is done."""

    def _attempt(self, model: FoundModel) -> Record:
        data = self._read(model)
        if isinstance(data, Problem):
            return self._finish(model, None, self._unexamined(unusable(data)))
        weights = model.weights and model.beside(model.weights)
        opener = partial(self.storage.open, weights) if weights and self.storage.size(weights) is not None else None
        return self._finish(model, data, self._examine(data, ModelFiles(paths.split(model.path)[1], opener)))

    def _read(self, model: FoundModel) -> bytes | Problem:
        if model.kind not in (FileKind.PROGRAM, FileKind.OTHER_JSON):
            return model.kind.problem
        with self.storage.open(paths.join(model.root, model.path)) as stream:
            size = stream.seek(0, os.SEEK_END)
            if size > self.max_program_mb * 2**20:
                return Problem(Code.TOO_LARGE, f"the file has {size:,} bytes; the limit is {self.max_program_mb:g} MB")
            stream.seek(0)
            return stream.read(size)

    def _examine(self, data: bytes, files: ModelFiles) -> Outcome:
        raise NotImplementedError

    def _unexamined(self, outcome: Outcome) -> Outcome:
        """Complete the outcome of a file that pirlib never saw."""
        raise NotImplementedError

    def _finish(self, model: FoundModel, data: bytes | None, outcome: Outcome) -> Record:
        return Record.of(model, outcome, _sha256(data), _sha256(outcome.data))


class AuditTask(Task, frozen=True, kw_only=True):
    targets: tuple[str, ...]

    def _examine(self, data: bytes, files: ModelFiles) -> Outcome:
        return pirlib.audit(data, to=self.targets, source=self.source, files=files)

    def _unexamined(self, outcome: Outcome) -> Outcome:
        return with_uniform_matrix(outcome, shipped_releases().selected(self.targets))


class ConvertTask(Task, frozen=True, kw_only=True):
    target: str
    destination: Destination
    exact: bool = False
    dry_run: bool = False
    patches: PatchChain | None = None
    verify_with: str | None = None

    def tidy(self) -> None:
        self.storage.prune_staging(self.destination.root)

    def _examine(self, data: bytes, files: ModelFiles) -> Outcome:
        outcome = pirlib.convert(
            data, to=self.target, source=self.source, exact=self.exact, patches=self.patches, files=files
        )
        if outcome.data and self.verify_with and (reason := paddle_verifier(self.verify_with).objection(outcome.data)):
            diagnostics = [Problem(Code.PADDLE_REJECTED, reason).diagnostic(), *outcome.diagnostics]
            return structs.replace(outcome, status=Status.BLOCKED, data=None, changes=[], diagnostics=diagnostics)
        return outcome

    def _unexamined(self, outcome: Outcome) -> Outcome:
        return structs.replace(outcome, target_release=self.target)

    def _finish(self, model: FoundModel, data: bytes | None, outcome: Outcome) -> Record:
        if not outcome.data and outcome.status is not Status.SKIPPED:
            what, leftover = "this model as an earlier run wrote it", self.destination.of(model)
        else:
            if not self.dry_run:
                publish(self.storage, model, outcome.data, self.destination)
            weights = stem(paths.split(model.path)[1]) + ".pdiparams"
            what, leftover = "weights from an earlier run", "" if model.weights else self.destination.of(model, weights)
        if leftover and self.storage.size(leftover) is not None:
            stale = Problem(Code.STALE_OUTPUT, f"the output still holds {what}")
            outcome = structs.replace(outcome, diagnostics=[*outcome.diagnostics, stale.diagnostic()])
        return super()._finish(model, data, outcome)


def _sha256(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()
