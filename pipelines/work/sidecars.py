"""What the files beside a program add to its record: a checkpoint in place of weights, or a config that won't load."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import structs

import pirlib
from pipelines.discovery.found import FoundModel
from pipelines.storage import Storage, paths
from pipelines.storage.store import Kind
from pirlib import Code, ConfigError, Diagnostic, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.diagnostics.results import NO_WEIGHTS
from pirlib.model.outcome import as_remarks
from pirlib.targets.target import Target
from pirlib.yaml_source import parse_yaml

_CONFIG = "inference.yml"
_CONFIG_SECTIONS = ("Global", "PreProcess", "Preprocess", "PostProcess")
_MAX_CONFIG_BYTES = 2**22
_CHECKPOINT_SUFFIX = ".pdparams"
_USABLE = (Status.CONVERTED, Status.UNCHANGED, Status.AUDITED)


def with_sidecars(outcome: Outcome, model: FoundModel, storage: Storage, targets: Sequence[Target]) -> Outcome:
    diagnostics = [_naming_a_checkpoint(d, model) if d.code == Code.WEIGHTS_MISSING else d for d in outcome.diagnostics]
    is_for_paddle_3 = outcome.status in _USABLE and any(target.is_paddle3 for target in targets)
    if is_for_paddle_3 and _lacks_model_name(model, storage):
        diagnostics.append(Problem(Code.CONFIG_WITHOUT_MODEL_NAME, f"{_CONFIG} has no Global.model_name").diagnostic())
    if is_for_paddle_3 and _is_a_translation_without_config(outcome, model):
        diagnostics.append(Problem(Code.CONFIG_MISSING, f"there is no {_CONFIG} beside the translation").diagnostic())
    outcome = structs.replace(outcome, diagnostics=diagnostics)
    return as_remarks(outcome, NO_WEIGHTS) if model.may_lack_weights else outcome


def _is_a_translation_without_config(outcome: Outcome, model: FoundModel) -> bool:
    """PaddleOCR 2 exports a model as `inference`, with one image as its input, named `x`."""
    if outcome.legacy_version is None or outcome.data is None or paths.stem(model.name) != paths.stem(_CONFIG):
        return False
    if any(entry.name == _CONFIG for entry in model.companions):
        return False
    inputs = [op.attributes for op in pirlib.loads(outcome.data).block.ops if op.name == "pd_op.data"]
    return [(each["name"].value, len(each["shape"].value)) for each in inputs] == [("x", 4)]


def _naming_a_checkpoint(missing: Diagnostic, model: FoundModel) -> Diagnostic:
    checkpoint = next((entry.name for entry in model.companions if entry.name.endswith(_CHECKPOINT_SUFFIX)), None)
    if checkpoint is None:
        return missing
    return structs.replace(
        missing,
        message=f"{missing.message}; {checkpoint} is a training checkpoint, and renaming it will not do",
        remedy=f"{missing.remedy} If you have none, load the checkpoint into its network and export that again.",
    )


def _lacks_model_name(model: FoundModel, storage: Storage) -> bool:
    config = next((entry for entry in model.companions if entry.name == _CONFIG and entry.kind is Kind.FILE), None)
    if not config or config.size > _MAX_CONFIG_BYTES or paths.stem(model.name) != paths.stem(_CONFIG):
        return False
    with storage.open(model.file(config).path, config.size, ahead=config.size) as stream:
        text = stream.read()
    try:
        sections = parse_yaml(text, _CONFIG).entries()
        named = "Global" in sections and sections["Global"].is_mapping and "model_name" in sections["Global"].entries()
    except ConfigError:  # It is no config of PaddleOCR's.
        return False
    return not named and not sections.keys().isdisjoint(_CONFIG_SECTIONS)
