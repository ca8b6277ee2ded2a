"""Give a model one cure at every place where it could apply, needed or not, and run it in the default predictor.

Usage: python -m tests.paddle.overdose FOLDER RELEASE [CURE ...]

A cure is made of operators, and those meet the predictor's faults too. So a model gets its usual cures afterwards, as
in a conversion. Each case below FOLDER that is right after a plain conversion must stay so. The others are printed,
and kept below FOLDER-overdosed. The exit status is 1 if there is one.
"""

import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pirlib
from pirlib.model.stages import cure as cure_all
from pirlib.model.stages import load, move
from pirlib.patch.catalog import catalog_from
from pirlib.rewrites.predictor.onednn import is_onednn_operator
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.effects import overwritten
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import CURES
from pirlib.rules.hazards import known_hazards, rules_for
from tests.paddle.harness import in_paddle

CATALOG = catalog_from(None)
HAZARDS = known_hazards(CATALOG.releases)


def _is_plain_operator(match):
    """Wrapping what works in place, or what is written in place afterwards, would part a tensor from its other name."""
    users = [user for result in match.op.results for user in match.editor.graph.users(result)]
    return match.op.name.startswith("pd_op.") and not match.op.regions and not any(map(overwritten, [match.op, *users]))


def _reads_a_tensor(match):
    return _is_plain_operator(match) and match.op.operands and match.dtype(match.op.operands[0])


def _gives_a_tensor(match):
    is_edge = match.op.name in ("pd_op.data", "pd_op.fetch") or not match.op.name.startswith("pd_op.")
    return not is_edge and not overwritten(match.op) and len(match.op.results) == 1 and match.dtype(match.op.results[0])


def _is_float32(match):
    return match.kernel_dtype() is pirlib.DataType.FLOAT32


def _named_by_a_rule(cure):
    rules = [rule for hazard in HAZARDS.values() for rule in hazard.rules if rule.rewrite == cure]
    return lambda match: any(match.op.name in rule.operators for rule in rules)


PLACES = {
    "in_float64": lambda match: is_onednn_operator(match.op.name) and match.op.name != "pd_op.cast" and _is_float32(match),
    "filled_in_float64": lambda match: match.op.name == "pd_op.full" and match["dtype"] is pirlib.DataType.FLOAT32,
    "unfused": _reads_a_tensor,
    "unfolded_operand": lambda match: (_reads_a_tensor(match) and match.op.name != "pd_op.fetch") or match.op.name == "pd_op.if",
    "drawn_anew": lambda match: _reads_a_tensor(match) and match.op.name != "pd_op.fetch",
    "unfolded_result": _gives_a_tensor,
    "as_an_intermediate": _gives_a_tensor,
    "on_a_plain_copy": lambda match: _reads_a_tensor(match) and match.op.name != "pd_op.fetch",
    "with_a_plain_result": lambda match: _gives_a_tensor(match) and match.dtype(match.op.results[0]) is pirlib.DataType.FLOAT32,
    "with_channels_first": lambda match: _named_by_a_rule("with_channels_first")(match) and match["data_format"].endswith("HWC"),
    "spelled_out_sections": lambda match: match.op.name == "pd_op.split" and match.numbers(1) and match.number(2) is not None,
    "by_gathering": lambda match: _named_by_a_rule("by_gathering")(match) and _is_float32(match),
    **{cure: _named_by_a_rule(cure) for cure in ("by_slicing", "with_axes_from_the_front", "with_clamped_logits", "with_a_spread_dividend", "as_a_value_of_its_own")},
    "with_factors_of_full_size": lambda match: match.op.name == "pd_op.matmul",  # It refuses one without a mask.
    "with_plain_factors": lambda match: match.op.name == "pd_op.matmul",
    **dict.fromkeys(("in_plain_layout", "with_memory"), lambda match: match.op.name == "cf.yield"),
    "with_a_spare_row": lambda match: match.op.name in ("pd_op.conv2d", "pd_op.depthwise_conv2d", "pd_op.conv2d_transpose", "pd_op.conv3d"),
}  # fmt: skip


def overdosed(data, release, cure):
    """Return the program and the number of places that got the cure, or None if that leaves it at risk."""
    target = CATALOG.releases.target(release)
    model = load(data, None, CATALOG, None)
    editor = model.editor
    move(model, target.release)
    places = [op for op in editor.program.walk() if cure and PLACES[cure](Match(op, editor, target.release))]
    count = 0
    for op in places:
        with suppress(Refusal):
            site = CureSite(op, editor, target.release, cure)
            CURES[cure](site)
            count += bool(site.ops)
            site.finish()
    editor.end_step()
    rules = rules_for(CATALOG.releases, model.provenance.source, target)
    remaining = cure_all(model, target.release, rules).remaining
    if any(HAZARDS[rule.otherwise].runtimes for rule, _ in remaining):
        return None, count
    editor.program.version = target.file_version
    return pirlib.dumps(editor.program), count


def harms(cases, release, cures, scratch, counts=None):
    """Yield `(cure, case, verdict)` for each model that a cure breaks. `counts` gets the places of each cure."""
    for case in cases:
        program = shutil.copytree(case, scratch / case.name, dirs_exist_ok=True) / "inference.json"
        original = program.read_bytes()
        for cure in (None, *cures):
            data, count = overdosed(original, release, cure)
            if cure and not count:
                continue
            program.write_bytes(data or original)
            verdict = in_paddle(release, "predict-deep", [program])[program] if data else "at risk"
            if verdict != "ok" and not cure:
                break
            if counts is not None and cure:
                counts[cure] += count
            if verdict != "ok":
                shutil.copytree(program.parent, scratch / f"{case.name}-{cure}", dirs_exist_ok=True)
                yield cure, case, verdict
        shutil.rmtree(program.parent)


def main(folder, release, *cures):
    cases = sorted(path.parent for path in Path(folder).rglob("inference.json"))
    counts = Counter()
    harmed = 0
    for harm in harms(cases, release, cures or CURES, Path(f"{folder}-overdosed", release), counts):
        print(*harm, sep="\t", flush=True)
        harmed += 1
    print(f"{len(cases)} models, {counts.total()} places, {harmed} harmed:", dict(counts))
    return 1 if harmed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
