"""What a conversion into a mirror leaves behind in the input, and what it finds left over in the output."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pipelines.discovery.found import FoundModel, LeftBehind, Reason
from pipelines.discovery.programs import name_in
from pipelines.publishing.destination import Destination
from pipelines.publishing.publisher import Published, usual_weights
from pipelines.storage import paths
from pipelines.work.plans import is_accepted
from pipelines.work.tasks import Examined
from pirlib import Code, Diagnostic, Severity
from pirlib.diagnostics.findings import Problem


def with_leftovers(examined: Examined, published: Published, destination: Destination) -> Examined:
    model, outcome = examined.model, examined.outcome
    translation = name_in(destination.format, model.name)
    companions = [entry.name for entry in model.companions] if is_accepted(examined) else []

    def is_there(name: str) -> bool:
        return destination.path(model, name) in published.present

    for path in published.removed if is_accepted(examined) else ():
        message = f"the output's earlier {path} belongs to what is now replaced, and goes with it"
        remedy = "None is needed, unless a server still names that file."
        examined = examined.noting(Diagnostic(Code.STALE_OUTPUT, Severity.INFO, message, remedy))
    if published.objection and published.objection.code is Code.WOULD_OVERWRITE:
        return examined
    if not is_accepted(examined) and is_there(model.name):
        what = "this model as an earlier run wrote it"
    elif outcome.data is None and translation not in (model.name, *companions) and is_there(translation):
        what = "an earlier translation of this model"
    elif not model.weights and not outcome.weight_files and is_there(usual_weights(model)):
        what = "weights from an earlier run"
    else:
        return examined
    return examined.noting(Problem(Code.STALE_OUTPUT, f"the output still holds {what}").diagnostic())


def left_behind(
    found: Sequence[FoundModel], examined: Sequence[Examined], destination: Destination
) -> Iterator[LeftBehind]:
    """`found` are the models as they were before their links into the output were taken from them."""
    if destination.is_in_place:
        return
    written = [one.model for one in examined if is_accepted(one)]
    refused = [one.model for one in examined if not is_accepted(one) and one.model.entry.name]
    yield from files_of(refused, Reason.REFUSED, but_for=written)
    for model in written:
        stale = set(model.stale) - {name_in(destination.format, model.name)}
        yield from (LeftBehind(paths.join(model.folder, name), Reason.STALE) for name in sorted(stale))
    if not destination.new_name:
        accepted = {model.path for model in written}
        yield from files_of([model for model in found if model.path in accepted], Reason.OUTPUT, but_for=written)


def files_of(models: Sequence[FoundModel], reason: Reason, but_for: Sequence[FoundModel] = ()) -> Iterator[LeftBehind]:
    taken = {entry.name for model in but_for for entry in model.entries}
    for model in models:
        yield from (LeftBehind(paths.join(model.folder, e.name), reason) for e in model.entries if e.name not in taken)
