"""Converting and auditing for Paddle 2.6 and for consumers."""

import random
import shutil

import numpy as np
import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, DataType, TensorType, VectorType
from pirlib.authoring.rule_checking import check_targets
from pirlib.rewriting.formulas import product, reshaped, size_of, sliced
from pirlib.rules.limits import limits_of
from pirlib.targets.releases import SHIPPED, Releases
from tests.pirlib.legacy import writing
from tests.pirlib.legacy.samples import case_file
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rules.programs import CATALOG, drawn, lowered, program_for
from tests.support import CASES, DATA, codes, operator_names, saved, stamped

ONNX = "paddle2onnx-2.1"
TARGETS = ("2.6.2", "openvino", ONNX)
FORWARD = [case for case in CASES if "/grad_" not in case]


def applying(name, dtype="float32", **attributes):
    return program_for(lambda x: x.then(name, **attributes), drawn(2, 3, dtype=dtype))


@pytest.mark.parametrize("target", TARGETS)
def test_what_is_written_holds_only_what_the_target_has_and_the_audit_agrees(target):
    limits = limits_of(CATALOG.releases, CATALOG.releases.target(target))
    written = 0
    for case in FORWARD:
        outcome = pirlib.convert(saved(case), to=target)
        (cell,) = pirlib.audit(saved(case), to=[target]).matrix
        assert outcome.result == ("ready" if cell.result == "needs_conversion" else cell.result), case
        risks = {code for code in (*codes(outcome.diagnostics), *cell.codes) if code.startswith("predictor-")}
        mixes_halves = target == "2.6.2" and case.endswith("weights_of_many_types")
        assert risks == ({"predictor-lacks-dtype"} if mixes_halves else set()), case
        if outcome.data:
            written += 1
            assert cell.exact == outcome.exact, case
            assert all(limits.has(op.name) for op in lowered(saved(case), target)[0].walk()), case
    assert written > 0.65 * len(FORWARD)


def test_a_result_for_paddle2onnx_needs_no_second_conversion_unless_an_operator_was_wrapped():
    once = pirlib.convert(applying("logit", eps=0.0), to=ONNX)
    assert (once.status, pirlib.convert(once.data, to=ONNX).status) == ("converted", "unchanged")


def test_a_program_that_paddle2onnx_gets_right_keeps_its_bytes():
    outcome = pirlib.convert(saved("3.2.2/model_cnn"), to=ONNX)
    assert (outcome.status, outcome.data) == ("unchanged", saved("3.2.2/model_cnn"))


@pytest.mark.parametrize(
    ("case", "lacking"), [("3.0.0/round_halves", "pd_op.trunc"), ("3.3.1/masked_fill_broadcast", "pd_op.masked_fill")]
)
def test_the_rewrites_between_releases_serve_a_consumer_and_are_lowered_in_turn(case, lacking):
    assert lacking in operator_names(pirlib.convert(saved(case), to="3.2.2", runtime="executor").data)
    outcome = pirlib.convert(saved(case), to=ONNX)
    assert (outcome.exact, lacking in operator_names(outcome.data)) == (True, False)


def test_a_refusal_names_the_operator_its_layer_and_the_consumer():
    program = pirlib.loads(applying("erfinv"))
    program.block.ops[1].attributes["struct_name"] = Attribute(AttrKind.STR, "/Head/")
    outcome = pirlib.convert(pirlib.dumps(program), to="openvino")
    assert (outcome.status, outcome.data) == ("blocked", None)
    assert list(map(str, outcome.diagnostics)) == [
        "error[unsupported-operator] pd_op.erfinv in /Head/: openvino lacks the operator"
    ]
    assert outcome.diagnostics[0].pointer == "/program/regions/0/blocks/0/ops/1"


def test_a_refusal_deep_in_a_decomposition_is_reported_at_the_operator_of_the_file():
    (refusal,) = pirlib.convert(saved("3.3.1/median_min"), to="openvino").diagnostics
    assert (refusal.operator, "pd_op.nanmedian" in refusal.message) == ("pd_op.median", True)


def test_an_operator_that_no_output_needs_is_no_obstacle():
    def formula(x):
        x.then("erfinv")
        return x.then("relu")

    outcome = pirlib.convert(program_for(formula, drawn(2)), to=ONNX)
    assert operator_names(outcome.data) == ["pd_op.data", "pd_op.relu", "pd_op.fetch"]


@pytest.mark.parametrize(("number", "is_exact"), [(0, True), (7, True), (2**24, False)])
def test_openvino_compares_ids_exactly_with_what_float32_holds(number, is_exact):
    def formula(x):
        return x.builder.emit("equal", [x, x.builder.constant(number, x.dtype)], pirlib.DataType.BOOL, x.shape)

    assert pirlib.convert(program_for(formula, drawn(2).astype("int64")), to="openvino", exact=False).exact is is_exact


@pytest.mark.parametrize(
    ("factor", "is_expanded"),
    [
        (lambda x, _: -x, False),
        (lambda _, y: y, True),
        (lambda x, _: sliced(x, 0, 0, 1), True),
        (lambda x, _: reshaped(x.builder.constant(1, x.dtype, (9,)), [size_of(x, 0), 3, 3]), True),
    ],
)
def test_open_batches_are_expanded_for_paddle_2_unless_they_have_one_source(factor, is_expanded):
    data = program_for(lambda x, y: product(x, factor(x, y)), *[drawn(2, 3, 3)] * 2, dynamic=(0,))
    assert ("pd_op.expand" in {op.name for op in lowered(data, "2.6.2")[0].walk()}) is is_expanded


def test_paddle_2_adds_even_a_bias_to_a_plain_copy_of_a_volume():
    data = (DATA / "hazards/misread-layout/passes-bias-of-volume/inference.json").read_bytes()
    assert ("pd_op.add", "rewrite behind_copies") in {
        (c.operator, c.step) for c in pirlib.convert(data, to="2.6").changes
    }


@pytest.mark.parametrize(("stop", "is_exact"), [(8, True), (9, False)])
def test_openvino_spaces_integers_exactly_only_by_whole_steps(stop, is_exact):
    def formula(x):
        operands = [x.builder.constant(number, DataType.INT32, (1,)) for number in (2, stop, 4)]
        return x.builder.emit("linspace", operands, DataType.INT64, (4,), dtype=DataType.INT64).cast(x.dtype) + x

    assert pirlib.convert(program_for(formula, drawn(4)), to="openvino", exact=False).exact is is_exact


def test_a_cast_to_bool_on_the_way_to_float32_is_kept():
    ids = np.array([0, 1, 7])
    data = program_for(lambda x: x.cast(pirlib.DataType.BOOL).cast(pirlib.DataType.FLOAT32), ids)
    back = pirlib.convert(pirlib.convert(data, to="openvino").data, to="3.0.0").data
    assert evaluate(pirlib.loads(back), {"x0": ids}, "3.0.0")[0].tolist() == [0, 1, 1]


def test_what_a_consumer_computes_less_precisely_is_declared_and_refused_if_exact():
    data = applying("tanh", "float64")
    outcome = pirlib.convert(data, to="openvino", exact=False)
    assert (outcome.exact, set(codes(outcome.diagnostics))) == (False, {Code.PRECISION_LOST})
    assert codes(pirlib.convert(data, to="openvino").diagnostics, "error") == [Code.NOT_EXACT]


def test_the_audit_says_what_the_consumer_would_get_wrong():
    outcome = pirlib.audit(applying("gelu", approximate=True), to=[ONNX, "3.2.2"])
    assert [(cell.target, cell.verdict) for cell in outcome.matrix] == [("3.2.2", "as_is"), (ONNX, "convertible")]
    assert [(d.message, d.releases) for d in outcome.diagnostics] == [(f"{ONNX} ignores `approximate`", (ONNX,))]


def test_columns_are_in_order_and_name_the_release_that_they_read():
    matrix = pirlib.audit(saved("3.0.0/model_mlp"), to=[ONNX, "openvino", "3.3.1", "2.6"]).matrix
    assert [(cell.target, cell.release) for cell in matrix] == [
        ("2.6.2", "2.6.2"),
        ("3.3.1", "3.3.1"),
        ("openvino", "2.6.2"),
        (ONNX, "3.2.2"),
    ]


@pytest.mark.parametrize(
    ("runtime", "is_rewritten"), [("predictor", True), ("predictor-no-onednn", False), ("executor", False)]
)
def test_only_the_default_predictor_of_paddle_2_gets_its_workarounds(runtime, is_rewritten):
    outcome = pirlib.convert(applying("round", decimals=0), to="2.6.2", runtime=runtime)
    assert any(change.step.startswith("rewrite") for change in outcome.changes) == is_rewritten


def test_a_workaround_for_paddle_2_uses_no_float16_kernel_that_it_lacks():
    def resized(x):
        sizes = {"out_d": -1, "out_h": 5, "out_w": 5, "scale": [], "align_corners": False, "align_mode": 1}
        options = {"data_format": "NCHW", "interp_method": "nearest", **sizes}
        return x.builder.emit("nearest_interp", [x, None, None, None], x.dtype, (1, 1, 5, 5), **options)

    program, findings = lowered(program_for(resized, drawn(1, 1, 3, 3, dtype="float16")), "2.6.2")
    assert findings == []
    assert {op.results[0].type.dtype.value for op in program.walk() if op.name == "pd_op.gather"} == {"float32"}


def test_a_legacy_file_stays_as_it_is_for_paddle_2_even_without_a_translation():
    data = case_file("iou_similarity")
    outcome = pirlib.convert(data, to="2.6.2")
    assert (outcome.status, outcome.data, outcome.diagnostics) == ("unchanged", data, [])
    assert [cell.verdict for cell in pirlib.audit(data, to=["2.6.2", "3.3.1"]).matrix] == ["as_is", "blocked"]


def test_an_operator_that_paddle_2_does_not_have_is_pointed_out():
    data = writing.program([writing.variable("x", 2), writing.variable("y", 2)], [writing.op("mine", "X=x", "Out=y")])
    outcome = pirlib.convert(data, to="2.6.2")
    assert (outcome.status, codes(outcome.diagnostics, "warning")) == ("unchanged", [Code.CUSTOM_OPERATOR])


def test_a_legacy_file_reaches_openvino_or_is_blocked():
    outcome = pirlib.convert(case_file("prelu_forms"), to="openvino")
    assert (outcome.status, outcome.legacy_version, b"prelu\x1a" in outcome.data) == ("converted", 2006002, False)
    assert "pd_op.prelu" not in operator_names(pirlib.convert(outcome.data, to="3.0.0").data)
    refused = pirlib.convert(case_file("iou_similarity"), to="openvino")
    assert (refused.status, codes(refused.diagnostics, "error")) == ("blocked", [Code.LEGACY_OPERATOR])


@pytest.mark.parametrize("target", TARGETS)
def test_numbers_that_contradict_the_shapes_give_findings_and_no_traceback(target):
    rng = random.Random(target)
    statuses = set()
    for case in FORWARD * 3:
        program = pirlib.loads(saved(case)) if "nan" not in case else None
        numbers = [
            (op, name, a)
            for op in (program.walk() if program else ())
            for name, a in op.attributes.items()
            if _holds_integers(a)
        ]
        for op, name, old in rng.sample(numbers, min(2, len(numbers))):
            op.attributes[name] = _garbled(old, rng)
        if program:
            outcome = pirlib.convert(pirlib.dumps(program), to=target)
            assert Code.INTERNAL_ERROR not in codes(outcome.diagnostics), case
            statuses.add(outcome.status)
    assert {"converted", "blocked"} <= statuses


def _holds_integers(attribute):
    first = attribute.value[0] if attribute.kind is AttrKind.ARRAY and attribute.value else attribute
    return first.kind in (AttrKind.I32, AttrKind.I64)


def _garbled(attribute, rng):
    if attribute.kind is AttrKind.ARRAY:
        return Attribute.array(attribute.value[0].kind, rng.choices([-9, -1, 0, 7], k=rng.randrange(4)))
    return Attribute(attribute.kind, rng.choice([-9, 0, 7]))


def test_the_files_of_targets_are_held_against_the_signatures(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "catalog")
    limits = "[{operators: [relu, erf], unless: {beta: 1}, fault: x, otherwise: nothing}]"
    (folder / "targets/openvino.yaml").write_text(f"operators: [relu, reelu, gammaln]\nlimits: {limits}")
    assert [fault.partition(": ")[2] for fault in check_targets(Releases(folder))] == [
        "pd_op.gammaln has no legacy form",
        "Paddle 3.0.0 has no pd_op.reelu",
        "there is no code nothing",
        "pd_op.relu has no beta",
        "a limit names erf, which the target lacks",
    ]


def findings_for(target, formula, *arrays, **options):
    return codes(pirlib.convert(program_for(formula, *arrays), to=target, **options).diagnostics)


def test_a_limit_on_dtypes_holds_for_an_operator_that_gives_a_list():
    def grids(x):
        grid = TensorType.of(x.dtype, (2, 2))
        (both,) = x.builder.emit_many("meshgrid", [x.builder.combine([x, x])], [VectorType((grid, grid))])
        return x.builder.split(both)

    assert findings_for("2.6.2", grids, drawn(2), runtime="executor") == []
    assert findings_for("2.6.2", grids, drawn(2, dtype="complex64"), runtime="executor") == [Code.UNSUPPORTED_FORM]


@pytest.mark.parametrize(("size", "found"), [(2, []), (0, ["empty-input-fails"])])
def test_paddle_2_is_warned_of_a_slice_that_takes_nothing(size, found):
    def cut(x):
        bounds = [x.builder.integers([bound]) for bound in (2, 4 if size else 1)]
        return x.builder.emit("slice", [x, *bounds], x.dtype, (size,), axes=[0], infer_flags=[1], decrease_axis=[])

    assert findings_for("2.6.2", cut, drawn(5)) == found


@pytest.mark.parametrize(("used", "found"), [(1, []), (2, [Code.TIE_ORDER_CHANGES])])
def test_the_indices_of_topk_may_order_ties_differently_in_paddle2onnx(used, found):
    def largest(x):
        types = [TensorType.of(x.dtype, (2,)), TensorType.of(DataType.INT64, (2,))]
        count = x.builder.constant(2, DataType.INT32, (1,), on_cpu=True)
        return x.builder.emit_many("topk", [x, count], types, axis=0, largest=True, sorted=True)[:used]

    assert findings_for(ONNX, largest, drawn(5)) == found


@pytest.mark.parametrize(("source", "found"), [("3.0.0", ["nan-handling-changes"]), ("3.1.0", [])])
def test_a_consumer_gets_the_notes_on_edge_values_of_the_release_that_it_reads(source, found):
    data = stamped(program_for(lambda x: x.then("maximum", x), drawn(2)), 1 if source == "3.0.0" else 2)
    assert codes(pirlib.convert(data, to=ONNX).diagnostics) == found


def operators_for_paddle_2(formula, *arrays):
    return [op.name.removeprefix("pd_op.") for op in lowered(program_for(formula, *arrays), "2.6.2")[0].walk()]


@pytest.mark.parametrize(("dtype", "copies"), [("float32", 0), ("float64", 1), ("int64", 1)])
def test_paddle_2_is_kept_from_fusing_an_activation_that_onednn_has_no_kernel_for(dtype, copies):
    assert operators_for_paddle_2(lambda x: (x - x).then("abs"), drawn(2, dtype=dtype)).count("assign") == copies


@pytest.mark.parametrize(("factor", "gets_an_axis"), [(1, False), (2, True)])
def test_the_scale_that_only_names_a_scalar_output_stays_for_paddle_2(factor, gets_an_axis):
    def formula(x):
        return x.then("scale", x.builder.constant(factor, x.dtype, (1,)), bias=0.0, bias_after_scale=True)

    assert ("squeeze" in operators_for_paddle_2(formula, np.array(1, "float32"))) is gets_an_axis


def test_a_product_of_integers_is_at_risk_only_in_the_predictor_of_paddle_2():
    data = program_for(lambda x: x.then("matmul", x), np.ones((2, 2), "int64"))
    assert [pirlib.convert(data, to="2.6.2", runtime=way).at_risk for way in ("predictor", "executor")] == [True, False]


@pytest.mark.parametrize(("dtypes", "at_risk"), [(["bfloat16"], False), (["bfloat16", "float16"], True)])
def test_the_predictor_of_paddle_2_takes_weights_of_one_half_precision(dtypes, at_risk):
    def formula(x):
        weights = [x.builder.parameter(dtype, TensorType.of(DataType(dtype), (2,))) for dtype in dtypes]
        return [x + weight.cast(x.dtype) for weight in weights]

    assert pirlib.convert(program_for(formula, drawn(2)), to="2.6.2").at_risk is at_risk
