"""What each rewrite computes. `make test-paddle` is the proof; this is the check that needs no Paddle."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
import yaml

import pirlib
from pirlib import Attribute, AttrKind, Code, DataType, Operand
from tests.pirlib.rewrites.cases import MODELS, int64s
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rewrites.models import Dynamic, call, findings_of, from_corpus, normal, unused
from tests.support import ROOT, edited, find, operator_names, saved

TOLERANCES = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-12}
GRADIENTS = {"pd_op.instance_norm_grad": "grad_instance_norm", "pd_op.nanmedian_grad": "grad_nanmedian"}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_converted_model_gives_its_answers_or_says_why_not(model):
    outcome = model.convert()

    assert findings_of(outcome) == model.findings
    if outcome.data:
        before, after = set(operator_names(model.data)), set(operator_names(outcome.data))
        reported = {change.operator for change in outcome.changes} & before
        assert reported or after == before, "a rewrite went unreported"
    if model.keeps_operators:
        assert (after, reported) == (before, set())
    if model.answers:
        results = evaluate(pirlib.loads(outcome.data), model.feed, model.target)
        for result, answer in zip(results, model.answers, strict=True):
            if tolerance := TOLERANCES.get(answer.dtype.name):
                np.testing.assert_allclose(result, answer, rtol=tolerance, atol=tolerance, strict=True)
            else:
                np.testing.assert_array_equal(result, answer, strict=True)


def same_type(operator, x, *others, **attributes):
    return call(operator, [x, *others], [x], **attributes)


def variance_of_open_size():
    options = {"axis": int64s(), "keepdim": False, "unbiased": True, "correction": 1.0}
    return call("var", [Dynamic(normal(3))], [unused("float32")], **options)


@pytest.mark.parametrize(
    ("model", "casts"),
    [
        (same_type("floor_grad", np.zeros(2, "int8")), "float32 int8"),
        (same_type("floor_grad", np.zeros(2, "int32")), "float64 int32"),
        (same_type("floor_grad", np.zeros(2, "float16")), "float32 float16"),
        (same_type("take_along_axis", np.zeros(2, "int16"), np.zeros(2, "int64"), axis=0), "int32 int16"),
        (variance_of_open_size(), "float64 float64 float32"),  # Float32 cannot count a large tensor.
    ],
)
def test_a_cast_goes_to_the_narrowest_dtype_that_loses_nothing(model, casts):
    program = pirlib.loads(model.convert().data)
    assert [op.attributes["dtype"].value.value for op in program.walk() if op.name == "pd_op.cast"] == casts.split()


def wiring(data, operator):
    """Say which result of which operator each operand is."""
    program = pirlib.loads(data)
    origins = {result.id: (n, i) for n, op in enumerate(program.walk()) for i, result in enumerate(op.results)}
    return [origins.get(operand.id) for operand in find(program, operator).operands]


@pytest.mark.parametrize(("operator", "case"), GRADIENTS.items())
def test_a_derived_operand_is_the_one_that_the_newer_release_passes(operator, case):
    converted = from_corpus(f"3.0.0/{case}").convert().data
    assert wiring(converted, operator) == wiring(saved(f"3.3.1/{case}"), operator)


@pytest.mark.parametrize("operands", [[normal(3), np.array([1]), normal()], [normal(3), None, normal()], [normal(3)]])
def test_an_operand_is_not_derived_without_the_forward_operator(operands):
    alone = call("nanmedian_grad", operands, [normal(3)], axis=(), keepdim=False, mode="min").upgraded()
    assert alone.convert().data is None


@pytest.mark.parametrize(
    ("operator", "operands"), [("pd_op.instance_norm", []), ("pd_op.instance_norm_grad", [Operand(999)] * 5)]
)
def test_an_operand_is_not_derived_from_a_damaged_or_undefined_forward_operator(operator, operands):
    damaged = edited("3.0.0/grad_instance_norm", operator, lambda op: setattr(op, "operands", operands))
    assert replace(from_corpus("3.0.0/grad_instance_norm"), data=damaged).convert().status == "invalid"


def dequantize(count=2):
    operands = [np.zeros((2, 2), "int8"), np.ones(2, "float16")][:count]
    return call("weight_dequantize", operands, [unused("float16", 2, 2)], algo="weight_only_int8", group_size=-1)


def test_weight_dequantize_is_asked_for_the_dtype_of_its_scale():
    converted = find(pirlib.loads(dequantize().convert().data), "pd_op.weight_dequantize")
    assert converted.attributes["out_dtype"] == Attribute(AttrKind.DTYPE, DataType.FLOAT16)
    assert dequantize(count=1).convert().status == "invalid"


class Mention(NamedTuple):
    """A place where a patch names a rewrite."""

    rewrite: str
    action: str
    release: str
    operators: list

    def is_tried_by(self, model, outcome):
        steps = [c.step for c in outcome.changes if c.release == self.release and c.operator in self.operators]
        if self.action not in ("add_op", "modify_meaning"):
            return bool(steps)  # A derived operand or attribute is reported by its action.
        older, newer = sorted((model.source, model.target))
        warnings = (Code.RESULTS_DIFFER, Code.TIE_ORDER_CHANGES)
        warned = any(d.code in warnings and d.operator in self.operators for d in outcome.diagnostics)
        return any(self.rewrite in step.split() for step in steps) or (warned and older < self.release <= newer)


def mentions():
    for path in (ROOT / "patches").glob("[0-9]*.yaml"):
        for entry in (yaml.safe_load(path.read_text()) or {}).get("op_patches", ()):
            operators = np.atleast_1d(entry["op_name"]).tolist()
            for action in entry["actions"]:
                if rewrite := action.get("rewrite") or action.get("from"):
                    yield Mention(rewrite, action["action"], path.stem, operators)


def test_every_rewrite_that_a_patch_names_has_a_case():
    models = [*MODELS.values(), dequantize(), *(from_corpus(f"3.0.0/{case}") for case in GRADIENTS.values())]
    tried = [(model, model.convert()) for model in models]
    named = list(mentions())

    assert "round_ties" in {mention.rewrite for mention in named}
    assert [mention for mention in named if not any(mention.is_tried_by(*trial) for trial in tried)] == []
