"""Files from a Paddle that is newer than any known, with the stamp of the newest."""

import pytest

import pirlib
from pirlib import Attribute, AttrKind, Operand, Value
from tests.pirlib.rewrites.models import call, normal
from tests.support import F32, codes, edited, find, saved, stamped

CNN = "3.3.1/model_cnn"


def with_attributes(operator, **attributes):
    return edited(CNN, operator, lambda op: op.attributes.update(attributes))


WIDE_GROUPS = {"groups": Attribute(AttrKind.I64, 1)}
NEW_ATTRIBUTE = {"rounding": Attribute(AttrKind.STR, "even")}


@pytest.mark.parametrize("to", ["3.3.1", "3.0.0", "2.6.2"])
@pytest.mark.parametrize("attributes", [WIDE_GROUPS, {"dilations": Attribute.array(AttrKind.I64, [1, 1])}])
def test_a_wider_attribute_is_narrowed_with_a_warning(attributes, to):
    data = with_attributes("pd_op.conv2d", **attributes)
    outcome = pirlib.convert(data, to=to)
    assert (outcome.status, outcome.exact, codes(outcome.diagnostics)) == ("converted", True, ["newer-paddle"])
    programs = [one.data.partition(b"pirfleet ")[0] for one in (outcome, pirlib.convert(saved(CNN), to=to))]
    assert programs[0] == programs[1]  # But for the checksums of their origins.
    assert [cell.verdict for cell in pirlib.audit(data, to=[to]).matrix] == ["convertible"]


@pytest.mark.parametrize(("dtype", "exact"), [("float32", True), ("float64", False)])
def test_rounding_is_judged_as_in_a_downgrade(dtype, exact):
    x = normal(3, dtype=dtype)
    outcome = pirlib.convert(call("elu", [x], [x], alpha=0.1).data, to="3.3.1", exact=False)
    assert find(pirlib.loads(outcome.data), "pd_op.elu").attributes["alpha"].kind is AttrKind.F32
    assert (outcome.exact, "precision-lost" in codes(outcome.diagnostics)) == (exact, not exact)


def test_a_nightly_build_may_be_newer_too():
    outcome = pirlib.convert(stamped(with_attributes("pd_op.conv2d", **WIDE_GROUPS), 0), to="3.3.1", runtime="executor")
    assert (outcome.data, codes(outcome.diagnostics)) == (saved(CNN), ["newer-paddle", "nightly-build"])


def test_a_newer_stamp_is_refused_until_the_user_names_a_release():
    data = stamped(with_attributes("pd_op.conv2d", **WIDE_GROUPS), 5)
    refused = pirlib.convert(data, to="3.3.1")
    assert (refused.status, codes(refused.diagnostics)) == ("blocked", ["too-new"])
    assert pirlib.convert(data, to="3.3.1", source="3.3.1", runtime="executor").data == saved(CNN)


def renamed_attribute(op):
    op.attributes.rename("groups", "group_count")


UNKNOWN = {
    "too large": with_attributes("pd_op.conv2d", groups=Attribute(AttrKind.I64, 2**40)),
    "another kind": with_attributes("pd_op.conv2d", groups=Attribute(AttrKind.STR, "1")),
    "wide and new": with_attributes("pd_op.conv2d", **WIDE_GROUPS, **NEW_ATTRIBUTE),
    "renamed": edited(CNN, "pd_op.conv2d", renamed_attribute),
    "operand": edited(CNN, "pd_op.pool2d", lambda op: setattr(op, "operands", [*op.operands, Operand(0)])),
    "result": edited(CNN, "pd_op.conv2d", lambda op: setattr(op, "results", [*op.results, Value.of(999, F32)])),
    "operator": edited(CNN, "pd_op.conv2d", lambda op: setattr(op, "name", "pd_op.conv2d_v2")),
    "attribute tag": saved(CNN).replace(b'"0.a_i32"', b'"0.a_u32"'),
    "type tag": saved(CNN).replace(b'"0.t_f32"', b'"0.t_f4"'),
    "layout": saved(CNN).replace(b'],"NCHW",[', b'],"NCHWC8",['),
    "dialect": saved(CNN).replace(b'"1.relu"', b'"7.relu"'),
    "dtype": saved(CNN).replace(b'"float32"', b'"float4"'),
}


@pytest.mark.parametrize("to", ["3.3.1", "3.0.0", "openvino"])
@pytest.mark.parametrize("data", UNKNOWN.values(), ids=UNKNOWN)
def test_anything_else_that_is_new_is_no_damage(data, to):
    converted = pirlib.convert(data, to=to)
    audited = pirlib.audit(data, to=[to])
    assert (converted.status, audited.status) == ("blocked", "audited")
    assert audited.matrix[0].verdict in ("unknown", "blocked")
    remedies = [d.remedy for outcome in (converted, audited) for d in outcome.diagnostics if d.severity == "error"]
    assert all("--catalog" in remedy for remedy in remedies)


def test_the_same_under_an_older_stamp_is_damage():
    data = edited("3.0.0/model_cnn", "pd_op.conv2d", lambda op: op.attributes.update(WIDE_GROUPS))
    assert pirlib.convert(data, to="3.3.1").status == "invalid"


def test_an_unknown_attribute_alone_is_kept_but_not_exact_until_a_patch_deletes_it(tmp_path):
    data = with_attributes("pd_op.conv2d", **NEW_ATTRIBUTE)
    outcome = pirlib.convert(data, to="3.3.1", runtime="executor", exact=False)
    assert (outcome.data, outcome.exact, codes(outcome.diagnostics)) == (data, False, ["unknown-attribute"])

    action = "{action: add_attr, object: rounding, type: pir::StrAttribute, data: even}"
    (tmp_path / "4.yaml").write_text(f"op_patches: [{{op_name: pd_op.conv2d, actions: [{action}]}}]")
    patched = pirlib.convert(data, to="3.2.2", patches=tmp_path)
    assert (patched.exact, patched.diagnostics) == (True, [])
