"""Audit the programs of one export, or of one archive."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

from msgspec import structs

import pirlib
from pipelines.archives.members import ArchiveError
from pipelines.discovery.found import FoundModel
from pipelines.work.archives import unpacked
from pipelines.work.options import own_catalog
from pipelines.work.tasks import Examined, Output, Task
from pipelines.work.twins import Forms
from pipelines.work.units import Export, Unit
from pirlib import ModelFiles, Outcome
from pirlib.diagnostics.findings import Problem
from pirlib.model.auditing import joined, with_uniform_matrix
from pirlib.targets.target import Target


@dataclass(frozen=True)
class AuditTask(Task):
    def failed(self, unit: Unit, problem: Problem) -> list[Output]:
        return list(self._records(unit, self._failed(unit, problem))) if isinstance(unit, Export) else []

    def _work(self, unit: Unit) -> list[Output]:
        if not isinstance(unit, Export):  # An audit copies nothing, so a loose file is no work.
            return []
        return self._audit_archive(unit) if unit.models[0].is_archive else self._audit_export(unit)

    def _audit_archive(self, unit: Export) -> list[Output]:
        (model,) = unit.models
        try:
            with unpacked(self.storage, model, self.selections) as contents:
                inside = replace(self, storage=contents.archive)
                wanted = [each for each in contents.exports if any(self._is_wanted(m.path) for m in each.models)]
                if unit.rival:
                    wanted = [each._replace(rival=unit.rival, root=model.root) for each in wanted]
                return [*contents.left, *(record for each in wanted for record in inside._audit_export(each))]
        except ArchiveError as error:
            return list(self._records(unit, [self._refused_archive(model, error)]))

    def _audit_export(self, export: Export) -> list[Output]:
        return list(self._records(export, list(map(self._audit, self._forms(export.models)))))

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
