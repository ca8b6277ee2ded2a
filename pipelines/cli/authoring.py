"""The verbs of `pirfleet patch`. Their modules are imported late, since other commands never need them."""

from __future__ import annotations

import shlex
from argparse import Namespace

from pipelines.cli.terminal import say
from pipelines.real_paddle.child import PaddleError, child_in
from pirlib import ConfigError
from pirlib.patch.catalog import Catalog, patch_file
from pirlib.targets.release import FORK_MARK
from pirlib.targets.releases import LISTING, SHIPPED, Releases, shipped_releases
from pirlib.targets.target import LEGACY_RELEASE


def check(arguments: Namespace) -> int:
    from pirlib.authoring.checking import check_catalog, coverage

    catalog = Catalog(arguments.catalog)
    if problems := check_catalog(catalog):
        say(*"\n".join(problems).split("\n"))
        return 1
    changed, added, removed = coverage(catalog)
    say(f"{len(catalog.patches)} patches explain all {changed} changed, {added} added and {removed} removed operators.")
    return 0


def draft(arguments: Namespace) -> int:
    from pirlib.authoring.drafting import draft_patch

    releases = Releases(arguments.catalog)
    older, newer = releases.named(arguments.older), releases.named(arguments.newer)
    if not older < newer:
        raise ConfigError(f"{older} is not older than {newer}; a patch is written upwards, and serves both ways")
    say(*draft_patch(older, newer).splitlines())
    return 0


def signatures(arguments: Namespace) -> int:
    from pirlib.authoring.extraction import store, wheel_from

    folder = arguments.catalog
    wheel = wheel_from(_ask(arguments.python, "signatures"))
    wheel = wheel._replace(release=arguments.name or wheel.release)
    if FORK_MARK in wheel.release and folder == SHIPPED:
        raise ConfigError(f"{wheel.release} is a fork; name a folder for it with `--catalog DIR`")
    before = Releases(folder) if (folder / LISTING).exists() else shipped_releases()
    differing = store(wheel, folder)
    if wheel.release in [release.name for release in before.sources]:
        say(f"Paddle {wheel.release} has {len(wheel.signatures):,} operators; {len(differing)} are not as stored.")
        for operator in differing:
            say(f"  {operator}")
        if differing and FORK_MARK in wheel.release:
            say("Nothing was stored. Give this build another label with `--name`, or a new folder with `--catalog`.")
        elif differing:
            say(f"If it is a fork, store it with `--name {wheel.release}+LABEL --catalog DIR`.")
        return int(bool(differing))
    release = Releases(folder).named(wheel.release)
    draft = shlex.join(["pirfleet", "patch", "draft", str(release.parent), release.name, "--catalog", str(folder)])
    say(f"Stored Paddle {release}: {len(differing)} operators differ from {release.parent}. Next:")
    say(f"  {draft} > {shlex.quote(str(folder / patch_file(release)))}")
    return 0


def legacy_tables(arguments: Namespace) -> int:
    from pirlib.authoring.legacy_tables import store_legacy_tables

    definitions = _ask(arguments.legacy_python, "legacy_definitions", LEGACY_RELEASE)
    names = _ask(arguments.pir_python, "legacy_names", Releases(arguments.catalog).oldest.name)
    differing = store_legacy_tables(definitions, names, arguments.catalog)
    say(f"Stored the legacy tables: {len(differing)} operators were not as stored.", *(f"  {op}" for op in differing))
    return 1 if differing else 0


def _ask(python: str, verb: str, release: str | None = None) -> object:
    child = child_in(python)
    if release not in (None, child.version()):
        raise ConfigError(f"{python} has Paddle {child.version()}; name an interpreter that has Paddle {release}")
    try:
        with child.reserved():
            return child.ask(verb)
    except PaddleError as error:
        raise ConfigError(f"the Paddle in {python} {error}; it must be a wheel for Linux x86-64") from error
