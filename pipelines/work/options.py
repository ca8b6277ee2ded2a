"""What to do with each model. A `Job` is one of these, and so are the arguments of the transforms."""

from __future__ import annotations

import os
from argparse import BooleanOptionalAction
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, Literal

from pipelines.real_paddle.interpreters import Named, by_engine
from pipelines.real_paddle.learning import having_learnt
from pipelines.report.waivers import Waiver, check_code
from pipelines.storage import paths
from pirlib import ConfigError
from pirlib.diagnostics.findings import unknown_name
from pirlib.patch.catalog import Catalog, catalog_from
from pirlib.targets.releases import Releases, shipped_releases
from pirlib.targets.target import ONNX, Runtime, Target

MODES = ("convert", "audit")


def option(default: Any, flag: str, help: str, *, only_in: str = "", on_the_page: bool = True, **parsing: Any) -> Any:
    """A field, from which its flag is made. It may be `only_in` one mode, and the page's commands may repeat it."""
    action = {bool: BooleanOptionalAction if default else "store_true", tuple: "append"}.get(type(default), "store")
    if action == "store" and default:
        help += f" (default: {default})"
    parsing |= {"action": action, "help": f"{help}; may be repeated" if action == "append" else help}
    metadata = {"flag": flag, "only_in": only_in, "on_the_page": on_the_page, "parsing": parsing}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Options:
    """docs/reference/settings.md describes the fields. A bad one raises `ConfigError`."""

    mode: Literal["convert", "audit"]
    output: str | None = field(default=None, metadata={"only_in": "convert"})
    target: str | Sequence[str] = ()
    runtime: str = option("predictor", "--runtime", "how Paddle will run the models", choices=list(map(str, Runtime)))
    source: str | None = option(None, "--from", "the release that saved files that leave it open", metavar="RELEASE")
    exact: bool = option(True, "--exact", "refuse models whose outputs may differ (the default)")
    allow: Sequence[str] = option((), "--allow", "accept this finding in all models", metavar="CODE")
    waivers: Sequence[Waiver] = ()
    today: date | None = None
    """The day by which waivers expire; by default, that on which the work is done."""
    only_needed: bool = option(False, "--only-needed", "copy a model that runs as it is", only_in="convert")
    in_place: bool = option(
        False, "--in-place", "replace the programs in INPUT; `undo` restores them", only_in="convert"
    )
    link: bool = option(False, "--link", "make unchanged files hard links to the input's", only_in="convert")
    overwrite: bool = option(False, "--overwrite", "replace files that pirfleet did not write", only_in="convert")
    dry_run: bool = option(False, "--dry-run", "write the report, but no model", only_in="convert", on_the_page=False)
    patches: str | None = option(None, "--patches", "your own N.yaml patches, on top of ours", metavar="DIR")
    catalog: str | None = option(None, "--catalog", "a fork's signatures and patch", metavar="DIR")
    verify_with: str | None = option(
        None, "--verify-with", "also ask the verifier of this Paddle", only_in="convert", metavar="PYTHON"
    )
    prove: bool = option(False, "--prove", "run each model and its original; publish if they agree", only_in="convert")
    paddle: Named = option(
        (), "--paddle", "the interpreter for a proof, for ONNX, or of a release to learn", metavar="RELEASE=PYTHON"
    )
    max_program_mb: float = option(512, "--max-program-mb", "refuse larger programs", metavar="MB", type=float)
    workers: int | None = option(
        None, "--workers", "processes on this machine (default: one per core)", on_the_page=False, metavar="N", type=int
    )

    def __post_init__(self) -> None:
        for name in ("target", "allow", "waivers"):
            self._settle(name, as_tuple(getattr(self, name)))
        for code in self.allow:
            check_code(code)
        for name in ("output", "patches", "catalog"):
            if (path := getattr(self, name)) is not None:
                self._settle(name, paths.normalised(path))
        for name in ("patches", "catalog"):
            if paths.scheme(getattr(self, name) or ""):
                raise ConfigError(f"{name} must be a local folder; it is sent to the workers with the job")
        # No field, so that a job can still be rebuilt from its fields. It is pickled with them.
        self._settle("_own_catalog", catalog_from(self.catalog) if self.catalog else None)
        if self.verify_with:
            self._settle("verify_with", os.fspath(self.verify_with))
        self._settle_interpreters()
        self._check_mode()
        if self.source:
            releases_of(self).named(self.source)
        if not self.max_program_mb > 0 or (self.workers is not None and self.workers < 1):
            raise ConfigError("workers and max_program_mb must be above 0")

    @property
    def targets(self) -> list[Target]:
        """By default the newest release for a conversion, and all releases for an audit."""
        targets = releases_of(self).targets(self.target, self.runtime)
        return targets[-1:] if self.mode == "convert" and not self.target else targets

    @property
    def writes_onnx(self) -> bool:
        return self.mode == "convert" and ONNX in self.target

    def _settle_interpreters(self) -> None:
        interpreters = by_engine(self.paddle, releases_of(self))
        # As texts, so that a job stays hashable.
        self._settle("paddle", tuple(f"{name}={python}" for name, python in interpreters.items()))
        learns = any(map(releases_of(self).is_later, interpreters))
        self._settle("_own_catalog", having_learnt(own_catalog(self), interpreters))
        if self.mode == "convert" and self.targets[0].release.is_learnt:
            self._settle("prove", True)
        if self.paddle and not (self.prove or self.writes_onnx or learns):
            raise ConfigError("paddle names the interpreters for a proof; add --prove (`prove: true`), or remove it")

    def _check_mode(self) -> None:
        if self.mode not in MODES:
            raise ConfigError(unknown_name("mode", self.mode, MODES))
        if len(self.targets) > 1 and self.mode == "convert":
            raise ConfigError("a conversion has one target; run one job for each")
        if self.mode == "audit" and (extra := [name for name in CONVERT_ONLY if getattr(self, name)]):
            raise ConfigError(f"an audit writes no models, so it takes no {extra[0]}; remove it, or use mode: convert")
        if self.mode == "convert" and not self.output and not self.in_place:
            raise ConfigError(
                "a conversion needs an output; name a folder for the converted models, or give --in-place"
            )
        if self.in_place and (self.output or self.link):
            raise ConfigError("a conversion in place has no output, and nothing to link; give one or the other")

    def _settle(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


CONVERT_ONLY = tuple(each.name for each in fields(Options) if each.metadata.get("only_in") == "convert")


def own_catalog(options: Options) -> Catalog | None:
    """Return the catalog that the options name, on any worker."""
    catalog: Catalog | None = vars(options)["_own_catalog"]
    return catalog


def releases_of(options: Options) -> Releases:
    catalog = own_catalog(options)
    return catalog.releases if catalog else shipped_releases()


def as_tuple(values: str | Sequence[Any]) -> tuple[Any, ...]:
    """One name or pattern needs no list."""
    return (values,) if isinstance(values, str) else tuple(values)
