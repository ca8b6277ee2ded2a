"""The command line: its verbs and flags."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from pipelines.cli import authoring, jobs, viewing
from pipelines.jobs.job import Job
from pipelines.version import VERSION
from pirlib.targets.releases import SHIPPED

_EXIT_STATUS = (
    "Exit status: 0 deploy; 1 some model fails; 2 bad usage, job or patch, or no program found; 3 unfinished."
)


def parse(argv: Sequence[str]) -> Namespace:
    """Whatever follows `--` in a job's command goes to Beam."""
    words = list(argv)
    end = words.index("--") if "--" in words and words[0] in ("convert", "audit", "run", "undo") else len(words)
    return _parser(needs_output="--in-place" not in words).parse_args(words[:end], Namespace(beam=words[end + 1 :]))


def _parser(*, needs_output: bool) -> ArgumentParser:
    """An optional OUTPUT could not come after a flag, so it is optional only where none is wanted."""
    description = "Upgrade, downgrade, verify and audit saved PaddlePaddle PIR models, without Paddle."
    parser = ArgumentParser("pirfleet", description=description, epilog=_EXIT_STATUS)
    parser.add_argument("--version", action="version", version=f"pirfleet {VERSION}", help="print the version")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")

    convert = _job_verb(verbs, "convert", "Write models that run in another release.")
    about = "the folder or bucket prefix that will mirror INPUT; none with --in-place"
    convert.add_argument("output", metavar="OUTPUT", nargs=None if needs_output else "?", help=about)
    _job_flags(convert, "convert", "a release, series or consumer: 3.3.1, 2.6, openvino, onnx (default: newest)")
    audit = _job_verb(verbs, "audit", "Say how each model fares in each target.")
    _job_flags(audit, "audit", "a release, series or consumer; may be repeated")
    _verb(verbs, "run", jobs.run_file, "Run a job file.").add_argument("job", metavar="JOB.yaml")
    undo = _verb(verbs, "undo", jobs.undo, "Restore what the last conversion in place replaced.")
    undo.add_argument("folder", metavar="FOLDER", help="the folder or bucket prefix that was converted")

    inspect = _verb(verbs, "inspect", viewing.inspect, "Describe one program.")
    inspect.add_argument("file", metavar="MODEL", help="a program, or a model's folder or archive")
    inspect.add_argument("--ir", action="store_true", help="print the program in Paddle's text form")
    diff = _verb(verbs, "diff", viewing.diff, "Compare two programs by operator; exit status 1 if they differ.")
    diff.add_argument("old", metavar="A", help="a program, or a model's folder or archive")
    diff.add_argument("new", metavar="B", help="likewise")
    explain = _verb(verbs, "explain", viewing.explain, "Give the cause and cure of one of our codes or a Paddle error.")
    explain.add_argument("text", metavar="CODE_OR_PADDLE_ERROR", nargs="*", help="by default, standard input")
    releases = _verb(verbs, "releases", viewing.releases, "List the releases and consumers.")
    releases.add_argument("--catalog", metavar="DIR", help="also list the forks that this folder describes")
    _patch_verbs(verbs.add_parser("patch", help="Support a fork or a new release.").add_subparsers(required=True))
    return parser


def _verb(verbs: Any, name: str, command: Callable[[Namespace], int], summary: str, **options: Any) -> ArgumentParser:
    verb: ArgumentParser = verbs.add_parser(name, help=summary, description=summary, allow_abbrev=False, **options)
    verb.set_defaults(command=command)
    return verb


def _job_verb(verbs: Any, mode: str, summary: str) -> ArgumentParser:
    # A flag that is not given is left out, so that `Job` alone holds the defaults.
    epilog = f"Arguments after -- go to Beam. {_EXIT_STATUS}"
    verb = _verb(verbs, mode, jobs.run_flags, summary, argument_default=SUPPRESS, epilog=epilog)
    verb.set_defaults(mode=mode)
    verb.add_argument("input", metavar="INPUT", help="a program, an archive, a folder or a bucket prefix")
    return verb


def _job_flags(verb: ArgumentParser, mode: str, targets: str) -> None:
    verb.add_argument("--to", dest="target", action="append", help=targets)
    for field in fields(Job):
        if "flag" in field.metadata and field.metadata["only_in"] in ("", mode):
            verb.add_argument(field.metadata["flag"], dest=field.name, **field.metadata["parsing"])


def _patch_verbs(verbs: Any) -> None:
    check = _verb(verbs, "check", authoring.check, "Replay each patch, and fail on any unexplained difference.")
    draft = _verb(verbs, "draft", authoring.draft, "Print a patch drafted from the signatures of two releases.")
    draft.add_argument("older", metavar="FROM")
    draft.add_argument("newer", metavar="TO")
    signatures = _verb(verbs, "signatures", authoring.signatures, "Read and store the signatures of a Paddle wheel.")
    signatures.add_argument("python", metavar="PYTHON", help="an interpreter that has the release installed")
    signatures.add_argument("--name", metavar="BASE+LABEL", help="store it as a fork, such as 3.3.1+acme")
    tables = _verb(verbs, "legacy-tables", authoring.legacy_tables, "Read and store the tables for legacy programs.")
    tables.add_argument("legacy_python", metavar="PYTHON_2_6_2", help="an interpreter that has Paddle 2.6.2")
    tables.add_argument("pir_python", metavar="PYTHON_3_0_0", help="an interpreter that has Paddle 3.0.0")
    for verb in (check, draft, signatures, tables):
        verb.add_argument(
            "--catalog", metavar="DIR", type=Path, default=SHIPPED, help="the folder of your own releases"
        )
