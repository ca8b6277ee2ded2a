"""Rewrite the tables of the docs that come from the source. Usage: python docs/generate.py"""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pipelines.report.records import SCHEMA_FILE
from pirlib import Code, Result
from pirlib.authoring.comparisons import uncompared
from pirlib.authoring.passes import known_passes
from pirlib.patch.actions.operators import Existence
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.registry import DECOMPOSITIONS
from pirlib.rules.hazards import Hazard, known_hazards
from pirlib.targets.target import Runtime


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ["---"] * len(heads), *rows))


def codes() -> str:
    rows = [(f"`{code}`", code.severity, code.cause, code.remedy) for code in Code]
    return table(("Code", "Severity", "Cause", "Remedy"), rows)


def results() -> str:
    return table(("Result", "In words", "The model"), [(f"`{one}`", one.label, one.meaning) for one in Result])


def hazards() -> str:
    def row(hazard: Hazard) -> tuple[str, ...]:
        runtimes = [f"`{runtime}`" for runtime in Runtime if runtime in hazard.runtimes]
        releases = " to ".join(dict.fromkeys(name or "the newest" for name in hazard.releases or ["all"]))
        cures = [f"`{cure}`" for cure in dict.fromkeys(rule.rewrite for rule in hazard.rules) if cure]
        where = f"{', '.join(runtimes) or 'any'}; {releases}"
        return f"`{hazard.code}`", hazard.severity, where, hazard.cause, ", ".join(cures) or "None", hazard.remedy

    heads = "Code", "Severity", "Runtimes; releases", "Cause", "Cure", "Without a cure"
    return table(heads, map(row, known_hazards(shipped_catalog().releases).values()))


def passes() -> str:
    known = known_passes(shipped_catalog().releases)

    def row(name: str) -> tuple[str, str, str]:
        verdict = known.verdicts[name]
        rules = ", ".join(f"`{rule}`" for rule in verdict.rules)
        always = "Yes" if name in known.pipelines[Runtime.PREDICTOR_NO_ONEDNN] else "No"
        return f"`{name}`", always, rules or f"None. {verdict.sound}"

    return table(("Pass", "Without oneDNN too", "Rules"), map(row, known.names))


def fields() -> str:
    def rows(schema: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
        for field in schema["fields"]:
            yield f"`{prefix}{field['name']}`", field["doc"]
            match field["type"]:
                case {"items": {"type": "record"} as item}:
                    yield from rows(item, f"{prefix}{field['name']}[].")
                case ["null", {"type": "record"} as part]:
                    yield from rows(part, f"{prefix}{field['name']}.")

    return table(("Field", "Meaning"), rows(json.loads(SCHEMA_FILE.read_bytes()), ""))


def operators() -> str:
    groups = defaultdict(list)
    for release, steps in shipped_catalog().patches.items():
        for step in steps:
            # No model goes down to a pre-release, so what those lack is of no concern.
            if isinstance(action := step.action, Existence) and not (
                action.home is release and action.start.is_prerelease
            ):
                change = f"{'New' if action.home is release else 'Removed'} in {release}"
                treatment = "Rewritten" if action.rewrite else f"Refused: {action.reason}"
                groups[change, treatment].append(f"`{step.operator.removeprefix('pd_op.')}`")
    rows = [(change, ", ".join(names), treatment) for (change, treatment), names in groups.items()]
    return table(("Change", "Operators", "For a release without them"), rows)


def decompositions() -> str:
    names = ", ".join(f"`{name}`" for name in sorted(DECOMPOSITIONS))
    return textwrap.fill(names, 120) + "\n"


def regenerated(text: str) -> str:
    makers = (codes, decompositions, fields, hazards, operators, passes, results, uncompared)
    tables = {make.__name__: make for make in makers}
    return re.sub(r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", lambda m: m[1] + tables[m[2]]() + m[3], text)


if __name__ == "__main__":
    for page in Path(__file__).with_name("reference").glob("*.md"):
        page.write_text(regenerated(page.read_text("utf-8")), "utf-8")
