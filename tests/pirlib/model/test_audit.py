import io

import pytest

import pirlib
from pirlib import Code, ModelFiles
from pirlib.targets.releases import shipped_releases
from tests.support import (
    CASES,
    CORPUS,
    LFS_POINTER,
    RELEASES,
    codes,
    edited,
    op,
    program_of,
    saved,
    source,
    stamped,
    verdicts,
)

WEIGHTS = (CORPUS / "3.0.0/model_mlp/inference.pdiparams").read_bytes()


def row(data, runtime="executor"):
    """One letter per release: as is, convertible, blocked or unknown; upper case where not exact."""
    matrix = pirlib.audit(data, runtime=runtime).matrix
    return "".join(cell.verdict[0] if cell.exact else cell.verdict[0].upper() for cell in matrix)


def files(weights):
    return ModelFiles("inference.json", None if weights is None else lambda: io.BytesIO(weights))


def test_as_is_predicts_what_real_paddle_does():
    wrong = []
    for case, real in verdicts().items():
        for cell in pirlib.audit(saved(case), to=real, runtime="executor").matrix:
            runs = real[cell.release] == "ok" or (real[cell.release] == "wrong-output" and not cell.exact)
            if runs != (cell.verdict == "as_is") and (cell.verdict == "as_is" or real[cell.release] == "ok"):
                wrong.append((case, cell, real[cell.release]))
    assert wrong == []


def test_the_matrix_agrees_with_what_a_conversion_then_does():
    for case in CASES:
        for cell in pirlib.audit(saved(case)).matrix:
            outcome = pirlib.convert(saved(case), to=cell.release)
            assert outcome.result == ("ready" if cell.result == "needs_conversion" else cell.result), (case, cell)
            assert (outcome.data is not None) == (cell.exact and cell.verdict in ("as_is", "convertible")), (case, cell)
            assert outcome.data is None or outcome.at_risk == cell.at_risk, (case, cell)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("3.0.0/model_cnn", "aaaaaaaa"),
        ("3.3.1/model_cnn", "ccccccaa"),
        ("3.0.0/kthvalue", "aacaaaaa"),
        ("3.3.0/group_norm", "aaaaaaac"),
        ("3.0.0/leaky_relu_inplace", "aaaaaacc"),
        ("3.0.0/round_halves", "accccccc"),
        ("3.0.0/cast_float16", "aaaAAAAA"),
        ("3.3.1/leaky_relu_f64", "CCCCCCaa"),
        ("3.3.1/dtype_floor_ceil_int32", "cccaaaaa"),
        ("3.3.1/new_interp_antialias", "bbbbbbba"),
        ("3.3.1/const_nan", "cccccccc"),
        ("3.3.1/cast_float8_e5m2", "bbbbbbbb"),
    ],
)
def test_rows(case, expected):
    assert row(saved(case)) == expected


def test_only_one_release_loads_a_nightly_file_and_nothing_is_known_of_a_future_one():
    assert [row(stamped(saved("3.0.0/model_mlp"), version)) for version in (0, 5)] == ["ccaccccc", "uuuuuuuu"]


@pytest.mark.parametrize(("name", "expected"), [("pd_op.imagined", "uuuuuuuu"), ("custom_op.mine", "aaaaaaaa")])
def test_an_unknown_operator_never_passes_and_a_custom_one_is_listed(name, expected):
    data = edited("3.0.0/model_mlp", "pd_op.tanh", lambda op: setattr(op, "name", name))
    assert (row(data), [d.operator for d in pirlib.audit(data).diagnostics]) == (expected, [name])


def test_a_finding_is_stated_once_with_its_releases():
    outcome = pirlib.audit(saved("3.3.1/leaky_relu"))
    (finding,) = [d for d in outcome.diagnostics if d.code == Code.NEEDS_CONVERSION]
    assert (finding.operator, finding.releases) == ("pd_op.leaky_relu", RELEASES[:6])
    assert "Paddle 3.0.0 to 3.2.2 expects f32" in finding.message


def test_a_consumer_has_a_column_and_findings_of_its_own():
    outcome = pirlib.audit(saved("3.3.1/model_unet"), to=["paddle2onnx-2.1", "3.2"])
    assert [(cell.target, cell.release) for cell in outcome.matrix] == [
        ("3.2.2", "3.2.2"),
        ("paddle2onnx-2.1", "3.2.2"),
    ]
    finding = next(d for d in outcome.diagnostics if d.code == Code.NEEDS_CONVERSION)
    assert finding.releases == ("3.2.2", "paddle2onnx-2.1")
    assert "; each of Paddle 3.2.2 and paddle2onnx-2.1 expects f32" in finding.message


@pytest.mark.parametrize(
    ("weights", "code", "is_invalid"),
    [
        (WEIGHTS, None, False),
        (None, Code.WEIGHTS_MISSING, False),
        (LFS_POINTER, Code.WEIGHTS_LFS_POINTER, False),
        (b"", Code.WEIGHTS_CUT_SHORT, True),
        (WEIGHTS[:-1], Code.WEIGHTS_CUT_SHORT, True),
        (WEIGHTS[:10], Code.WEIGHTS_CUT_SHORT, True),
        (WEIGHTS + b"\0", Code.WEIGHTS_MISMATCH, True),
        (b"<html>" * 99, Code.WEIGHTS_MISMATCH, True),
        (WEIGHTS.replace(b"\x08\x05\x10", b"\x08\x02\x10", 1), Code.WEIGHTS_MISMATCH, True),
        ((CORPUS / "3.0.0/model_cnn/inference.pdiparams").read_bytes(), Code.WEIGHTS_MISMATCH, True),
    ],
    ids=lambda value: value if isinstance(value, Code) else "",
)
def test_weights_are_checked_by_both_audit_and_convert(weights, code, is_invalid):
    audited = pirlib.audit(saved("3.0.0/model_mlp"), files=files(weights))
    converted = pirlib.convert(saved("3.0.0/model_mlp"), to="3.3.1", files=files(weights))
    for outcome in (audited, converted):
        assert (codes(outcome.diagnostics), outcome.status == "invalid") == ([code] if code else [], is_invalid)
    assert {cell.verdict for cell in audited.matrix} == {"as_is"}


def test_cut_weights_name_the_parameter_and_the_data_is_never_read():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size):
            Counting.total += size
            return super().read(size)

    outcome = pirlib.audit(saved("3.0.0/model_mlp"), files=ModelFiles("m.json", lambda: Counting(WEIGHTS[:-1])))
    assert "linear_1.w_0" in outcome.diagnostics[0].message
    assert Counting.total < 150 < len(WEIGHTS)


def test_a_parameter_that_is_not_persistable_has_no_record():
    program = pirlib.loads(saved("3.0.0/model_mlp"))
    for parameter in (each for each in program.walk() if each.name == "builtin.parameter"):
        parameter.output_attributes["persistable"] = pirlib.Attribute.array(pirlib.AttrKind.BOOL, [False])
    assert pirlib.audit(pirlib.dumps(program), files=files(None)).diagnostics == []


def test_a_hazard_holds_only_in_its_releases():
    (hazard,) = [d for d in pirlib.audit(saved("3.0.0/model_unet")).diagnostics if "interpolation-fails" in d.code]
    assert hazard.releases == ("3.3.0", "3.3.1")


@pytest.mark.parametrize(
    ("operator", "code"),
    [
        ("maximum", "nan-handling-changes"),
        ("equal", "float-equality-changes"),
        ("maximum_grad", "gradient-at-kink-changes"),
    ],
)
def test_a_change_on_edge_values_is_noted_only_across_its_release(operator, code):
    inputs, _, outputs = shipped_releases().oldest.signatures[f"pd_op.{operator}"].slots
    data = pirlib.dumps(program_of(source(1), op(f"pd_op.{operator}", [1] * len(inputs), range(2, 2 + len(outputs)))))
    assert [d.releases for d in pirlib.audit(data).diagnostics if d.code == code] == [RELEASES[1:]]


def test_reducing_an_empty_tensor_is_a_hazard_of_the_first_releases():
    empty, keep = pirlib.TensorType.of(pirlib.DataType.FLOAT32, (0, 3)), pirlib.Attribute(pirlib.AttrKind.BOOL, False)
    data = pirlib.dumps(program_of(source(1, empty), op("pd_op.mean", [1, 1], [2], keepdim=keep), version=4))
    assert [d.releases for d in pirlib.audit(data).diagnostics if d.code == "empty-reduction"] == [RELEASES[:2]]
