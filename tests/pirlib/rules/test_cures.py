"""Hazards are found where real Paddle fails (tests/paddle/test_hazards.py shows that it does), cured, and uncured."""

import re
import shutil
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pirlib
from pirlib import Code, ConfigError, ModelFiles
from pirlib.rewriting.registry import CURES
from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import SHIPPED, Releases, shipped_releases
from tests.hazard_cases import HAZARD_CASES, programs_of
from tests.support import CORPUS, DATA, ODD_FILES, RELEASES, codes, find, operator_names, saved

HAZARDS = known_hazards(shipped_releases())
RUNTIMES = ("predictor", "predictor-no-onednn", "executor")
PROGRAMS = sorted([*DATA.glob("hazards/*/*/inference.json"), *CORPUS.glob("*/*/inference.json")])
AT_RISK = [path for path in PROGRAMS if path.parent.name.startswith("fails")]

programs = st.sampled_from(AT_RISK) | st.sampled_from(PROGRAMS)
releases = st.sampled_from(RELEASES)


def hazard_case(name):
    return (DATA / "hazards" / name / "inference.json").read_bytes()


def cures(outcome):
    return [change.hazard for change in outcome.changes if change.hazard]


def cell(data, release, **options):
    return pirlib.audit(data, to=release, **options).matrix[0]


@pytest.mark.parametrize("folder", HAZARD_CASES)
def test_what_fails_is_cured_or_reported_and_its_near_misses_are_left_alone(folder):
    code, release = HAZARD_CASES[folder]
    is_curable = any(rule.rewrite for rule in HAZARDS[code].rules)
    for path, fails in programs_of(folder).items():
        files = ModelFiles(path.name, None)
        outcome = pirlib.convert(path.read_bytes(), to=release, files=files)
        audited = cell(path.read_bytes(), release, files=files)

        assert (code in audited.codes) == fails, path
        assert (code in cures(outcome)) == (fails and is_curable), path
        assert (code in codes(outcome.diagnostics)) == (fails and not is_curable), path
        if fails and is_curable:
            assert (audited.verdict, outcome.status, outcome.exact) == ("convertible", "converted", True), path
            assert cell(outcome.data, release).verdict == "as_is", path


def test_every_hazard_of_a_predictor_and_every_cure_has_a_case():
    elsewhere = {"dequantiser-quantises", "predictor-open-parameter", "predictor-lacks-dtype"}
    tested = {code for code, _ in HAZARD_CASES.values()} | elsewhere
    assert tested >= {code for code, hazard in HAZARDS.items() if hazard.runtimes}
    written = b"".join(
        pirlib.convert(path.read_bytes(), to=release).data
        for folder, (_, release) in HAZARD_CASES.items()
        for path in programs_of(folder)
    )
    assert [name for name in CURES if f'"{name}"'.encode() not in written] == []


def test_the_code_of_a_hazard_says_whether_it_is_a_predictors():
    assert all(code.startswith("predictor-") == (0 < len(hazard.runtimes) < 3) for code, hazard in HAZARDS.items())


@settings(max_examples=400)
@given(programs, releases)
def test_a_second_conversion_changes_nothing(path, release):
    if once := pirlib.convert(path.read_bytes(), to=release).data:
        twice = pirlib.convert(once, to=release)
        assert (twice.status, twice.data, twice.changes) == ("unchanged", once, [])
        assert Code.OUTPUTS_MOVE not in codes(twice.diagnostics)


@settings(max_examples=400)
@given(programs, releases, st.sampled_from([*RELEASES, "paddle2onnx-2.1"]), st.sampled_from(RUNTIMES))
def test_a_cured_model_converts_as_its_original_would(path, release, target, runtime):
    cured = pirlib.convert(path.read_bytes(), to=release)
    if cures(cured):
        plain = pirlib.convert(path.read_bytes(), to=release, runtime="executor").data
        assert pirlib.convert(cured.data, to=release, runtime="executor").data == pirlib.dumps(pirlib.loads(plain))
        onward, expected = (pirlib.convert(data, to=target, runtime=runtime).data for data in (cured.data, plain))
        assert (onward and str(pirlib.loads(onward))) == (expected and str(pirlib.loads(expected)))


@pytest.mark.parametrize("path", AT_RISK, ids=lambda path: path.parent.name)
def test_a_cure_keeps_the_inputs_outputs_and_weights_and_survives_new_ids(path):
    def interface(data):
        edges = ("pd_op.data", "pd_op.fetch", "builtin.parameter")
        return [(dict(op.attributes), op.results[0].type) for op in pirlib.loads(data).walk() if op.name in edges]

    def renumbered(data):
        return re.sub(rb'"%":([1-9]\d*)', lambda match: b'"%%":%d' % (9000 - int(match[1])), data)

    cured, plain = (pirlib.convert(path.read_bytes(), to="3.3.1", runtime=r).data for r in ("predictor", "executor"))
    assert interface(cured) == interface(plain)
    uncured = pirlib.convert(renumbered(cured), to="3.3.1", runtime="executor").data
    if b"pirfleet_cure" in plain:  # The executor needs this one too, and draws new ids for it.
        assert str(pirlib.loads(uncured)) == str(pirlib.loads(plain))
    else:
        assert uncured == renumbered(plain)


@pytest.mark.parametrize(
    ("case", "expected"),
    [("interp-onednn-error/fails-nearest", [True, False, False]), ("loop-hang/fails-inplace-counter", [True, True, False])],
)  # fmt: skip
def test_a_runtime_gets_only_the_cures_that_it_needs(case, expected):
    assert [bool(cures(pirlib.convert(hazard_case(case), to="3.3.1", runtime=r))) for r in RUNTIMES] == expected


def test_a_model_that_is_at_its_target_already_is_cured():
    outcome = pirlib.convert(saved("3.3.1/model_unet"), to="3.3.1")
    assert (outcome.status, "predictor-interpolation-fails" in cures(outcome)) == ("converted", True)


def test_what_our_own_rewrite_emits_is_cured():
    outcome = pirlib.convert(saved("3.0.0/round_decimals"), to="3.3.1")
    assert cures(outcome) == ["predictor-overwrites-operand"]


def test_a_cure_that_the_next_target_does_not_need_is_removed():
    cured = pirlib.convert(hazard_case("conv-leaky-relu/fails-conv"), to="3.3.1").data
    outcome = pirlib.convert(cured, to="3.0.0")
    assert outcome.data == hazard_case("conv-leaky-relu/fails-conv")
    assert pirlib.Change("3.0.0", "pd_op.leaky_relu", "remove the cure unfused") in outcome.changes


def test_a_cured_model_runs_as_it_is_in_any_runtime_but_not_in_a_consumer():
    cured = pirlib.convert(hazard_case("overwritten-operand/fails-rms-norm"), to="3.2.2").data
    matrix = pirlib.audit(cured, to=["3.2.2", "paddle2onnx-2.1"], runtime="executor").matrix
    assert [cell.verdict for cell in matrix] == ["as_is", "convertible"]


def test_a_fault_without_a_cure_is_written_with_a_warning_and_is_at_risk():
    data = hazard_case("fetch-of-input/fails-passthrough")
    outcome = pirlib.convert(data, to="3.3.1")
    assert (outcome.status, outcome.exact, outcome.at_risk) == ("converted", True, True)
    assert codes(outcome.diagnostics, "warning") == ["predictor-input-fetched"]
    assert [cell(data, "3.3.1", runtime=runtime).at_risk for runtime in RUNTIMES] == [True, True, False]


def test_a_cure_whose_guard_fails_leaves_the_warning_and_the_program():
    program = pirlib.loads(hazard_case("constant-condition/fails-constant"))
    condition = program.use_def().value(find(program, "pd_op.if").operands[0])
    condition.type = pirlib.TensorType.of(pirlib.DataType.BOOL, (1,) * 7)
    outcome = pirlib.convert(pirlib.dumps(program), to="3.3.1")
    assert (codes(outcome.diagnostics), outcome.at_risk) == (["predictor-constant-condition"], True)
    assert "pd_op.tile" not in operator_names(outcome.data)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_model_that_was_quantised_after_training_is_at_risk_in_every_runtime(runtime):
    program = ODD_FILES / "quantised-after-training" / "inference.json"
    data = program.read_bytes()
    outcome = pirlib.convert(data, to="3.3.1", runtime=runtime)
    assert (set(codes(outcome.diagnostics, "warning")), outcome.at_risk) == ({"dequantiser-quantises"}, True)
    files = pirlib.ModelFiles("inference.pdmodel", partial(program.with_suffix(".pdiparams").open, "rb"))
    mended = pirlib.convert(
        pirlib.convert(data, to="2.6", allow=["results-differ"]).data, to="3.3.1", runtime=runtime, files=files
    )
    assert (mended.at_risk, "pd_op.dequantize_linear" in operator_names(mended.data)) == (False, False)


def test_a_withdrawn_cure_needs_a_conversion_which_takes_it_out():
    harmed, original = ((ODD_FILES / "withdrawn-cure" / name).read_bytes() for name in ("cured.json", "original.json"))
    assert cell(harmed, "3.3.1").verdict == "convertible"
    assert pirlib.convert(harmed, to="3.3.1").data == original


@pytest.mark.parametrize(
    ("case", "to", "runtime", "moves"),
    [
        ("interp-onednn-values/fails-bilinear-align-corners", "3.3.1", "predictor", True),
        ("interp-onednn-values/fails-bilinear-align-corners", "3.0.0", "predictor", True),
        ("interp-onednn-values/fails-bilinear-align-corners", "3.3.1", "executor", False),
        ("interp-onednn-values/passes-bilinear-half-pixel", "3.3.1", "predictor", False),
        ("overwritten-operand/fails-rms-norm", "3.3.1", "predictor", True),
        ("conv-leaky-relu/fails-conv", "3.3.1", "predictor", False),
    ],
)
def test_a_note_says_when_the_source_served_wrong_outputs(case, to, runtime, moves):
    outcome = pirlib.convert(hazard_case(case), to=to, runtime=runtime, exact=True)
    assert (Code.OUTPUTS_MOVE in codes(outcome.diagnostics, "info")) == moves
    assert (Code.OUTPUTS_MOVE in cell(hazard_case(case), to, runtime=runtime).codes) == moves


def test_an_unknown_runtime_is_a_config_error():
    with pytest.raises(ConfigError, match="use one of: predictor, predictor-no-onednn, executor"):
        pirlib.convert(b"", to="3.3.1", runtime="gpu")


@pytest.mark.parametrize("name", ["with_an_in_place_twin", "gives_a_scalar", "unfolded_result"])
def test_a_misspelled_name_in_the_rules_is_refused_on_loading(tmp_path, name):
    rules = shutil.copytree(SHIPPED, tmp_path / "patches") / "hazards.yaml"
    rules.write_text(rules.read_text().replace(name, name + "s"))
    with pytest.raises(ConfigError, match=rf"hazards.yaml:\d+: unknown \w+ '{name}s'"):
        known_hazards(Releases(rules.parent))


def insert_after_the_wrapped(program, op):
    graph, old = program.use_def(), op.results[0]
    new = pirlib.Value.of(graph.fresh_id(), old.type)
    for user in graph.users(old):
        user.operands = [pirlib.Operand(new.id) if operand.id == old.id else operand for operand in user.operands]
    program.block.ops.insert(graph.position(op) + 1, pirlib.Operation.of("pd_op.tanh", [old], [new], {}))


def insert_before_the_wrapped(program, op):
    insert_after_the_wrapped(program, program.use_def().producer(op.operands[0]))


def fetch_from_inside(program, op):
    graph, inner = program.use_def(), op.results[0]
    attributes = {**find(program, "pd_op.fetch").attributes, "name": pirlib.Attribute(pirlib.AttrKind.STR, "inner")}
    result = pirlib.Value.of(graph.fresh_id(), inner.type)
    program.block.ops.append(pirlib.Operation.of("pd_op.fetch", [inner], [result], attributes))


def change_an_added_operator(program, op):
    (back,) = program.use_def().users(op.results[0])
    back.name = "pd_op.tanh"
    del back.attributes["dtype"]


@pytest.mark.parametrize(
    "edit", [insert_after_the_wrapped, insert_before_the_wrapped, fetch_from_inside, change_an_added_operator]
)
def test_the_operators_of_an_edited_cure_are_ordinary_ones(edit):
    program = pirlib.loads(pirlib.convert(hazard_case("kernel-fails/fails-pad"), to="3.3.1").data)
    edit(program, find(program, "pd_op.pad"))

    again = pirlib.loads(pirlib.convert(pirlib.dumps(program), to="3.3.1", runtime="executor").data)

    assert names_and_types(again) == names_and_types(program)
    assert pirlib.verify(again, release="3.3.1") == []


def read_another_tensor(program, op):
    gather = program.use_def().users(op.operands[0])[-1]
    gather.operands = [pirlib.Operand(find(program, "pd_op.data").results[0].id), *gather.operands[1:]]


def change_the_formula(program, _op):
    find(program, "pd_op.floor").name = "pd_op.ceil"


@pytest.mark.parametrize("edit", [fetch_from_inside, read_another_tensor, change_the_formula])
def test_an_edited_formula_does_not_give_way_to_the_operator_that_it_bypassed(edit):
    program = pirlib.loads(pirlib.convert(saved("3.3.1/model_unet"), to="3.3.1").data)
    edit(program, next(op for op in program.walk() if op.name.endswith("_interp")))

    again = pirlib.convert(pirlib.dumps(program), to="3.3.1", runtime="executor").data

    assert "pd_op.gather" in operator_names(again)


def names_and_types(program):
    return [(op.name, [result.type for result in op.results]) for op in program.walk()]


@pytest.mark.parametrize(("case", "casts"), [("kernel-fails/fails-pad", True), ("interp-onednn-error/fails-nearest", False)])  # fmt: skip
def test_a_note_names_the_runtime_for_a_gpu_where_a_cure_casts_to_float64(case, casts):
    outcome = pirlib.convert(hazard_case(case), to="3.3.1")
    notes = [note for note in outcome.diagnostics if note.code == Code.CURED_IN_FLOAT64]
    assert ["--runtime predictor-no-onednn" in note.remedy for note in notes] == [True] * casts
    assert (b"0.t_f64" in outcome.data) == casts


@pytest.mark.parametrize(("scale", "gathers"), [(1.5, True), (0.699999988079071, False)])
def test_a_scale_whose_products_round_in_float32_is_not_cured_by_the_formula(scale, gathers):
    program = pirlib.loads(saved("3.3.1/interp_nearest_scale"))
    find(program, "pd_op.nearest_interp").attributes["scale"] = pirlib.Attribute.array(pirlib.AttrKind.F64, [scale] * 2)
    assert ("pd_op.gather" in operator_names(pirlib.convert(pirlib.dumps(program), to="3.3.1").data)) == gathers
