import shutil

import pytest

from pipelines.cli import main
from pirlib import ConfigError
from pirlib.authoring.checking import check_catalog, check_patch, coverage
from pirlib.authoring.drafting import draft_patch
from pirlib.authoring.extraction import Wheel, store
from pirlib.patch.actions.operators import Meaning
from pirlib.patch.catalog import Catalog, shipped_catalog
from pirlib.rewriting.registry import CONDITIONS, DECOMPOSITIONS
from pirlib.targets.releases import SHIPPED, Releases, shipped_releases

NEXT_RELEASE = """\
pd_op.elu (x: tensor) {alpha: f64} (out: tensor) cpu: f32 f64
pd_op.novel (x: tensor) {} (out: tensor) cpu: f32
"""


def test_the_shipped_patches_explain_every_difference():
    assert (check_catalog(shipped_catalog()), coverage(shipped_catalog())) == ([], (98, 162, 54))


def test_removing_any_step_that_signatures_show_makes_the_check_fail():
    catalog, unnoticed = shipped_catalog(), []
    everything = [step for steps in catalog.patches.values() for step in steps]
    for older, newer in catalog.hops():
        for removed in catalog.patches[newer]:
            rest = [step for step in catalog.patches[newer] if step is not removed]
            if not (isinstance(removed.action, Meaning) or [*check_patch(rest, older, newer)]):
                unnoticed.append(removed)
    assert (len(everything) > 250, unnoticed) == (True, [])


@pytest.fixture
def catalog(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "patches")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("type: pir::Int64Attribute, was: pir::Int32Attribute", "type: pir::Int64Attribute", "cannot be undone"),
        ("was: pir::Int32Attribute", "was: pir::FloatAttribute", "expects an attribute k of type f32"),
        ("slice_offset, type: pir::Int64Attribute", "slice_offset, type: pir::Int32Attribute", "adds a i32"),
        ("pd_op.rint_]", "pd_op.relu]", "adds an operator that is not new"),
        ("pd_op.kthvalue_grad", "pd_op.kthvalue_grads", "does not exist"),
    ],
)
def test_a_wrong_step_is_named_with_its_line(catalog, capsys, old, new, complaint):
    patch = catalog / "3.1.1.yaml"
    patch.write_text(patch.read_text().replace(old, new))
    assert main(["patch", "check", "--catalog", str(catalog)]) == 1
    assert any("3.1.1.yaml:" in line and complaint in line for line in capsys.readouterr().out.splitlines())


def test_the_walk_through_for_a_new_release(catalog, capsys):
    wheel = Wheel("3.4.0", 5, shipped_releases().newest.signatures.updated(NEXT_RELEASE))
    assert store(wheel, catalog) == ["pd_op.elu", "pd_op.novel"]
    assert (catalog / "signatures" / "3.4.0.txt").read_text() == NEXT_RELEASE

    assert main(["patch", "draft", "3.3.1", "3.4.0", "--catalog", str(catalog)]) == 0
    draft, patch = capsys.readouterr().out, catalog / "3.4.0.yaml"
    patch.write_text(draft)
    with pytest.raises(ConfigError, match=r"3\.4\.0\.yaml:9: this drafted step needs a decision"):
        Catalog(catalog)

    patch.write_text(draft.replace("action: undecided", "action: add_op"))
    assert check_catalog(Catalog(catalog)) == []


def test_a_draft_writes_the_retypes_and_marks_the_rest():
    draft = draft_patch(*map(shipped_releases().named, ("3.2.2", "3.3.0")))
    assert (
        "object: scale, type: pir::ArrayAttribute, data: [type: pir::DoubleAttribute], was: pir::FloatAttribute"
        in draft
    )
    assert "pd_op.fused_rms_norm_quant has its signature, so this may be a modify_name" in draft
    assert "{action: make_input_optional, object: 2}" in draft


def test_a_known_or_older_wheel_changes_nothing(catalog):
    changed = shipped_releases().newest.signatures.updated(NEXT_RELEASE)
    assert store(Wheel("3.3.1", 4, changed), catalog) == ["pd_op.elu", "pd_op.novel"]
    with pytest.raises(ConfigError, match="only newer releases"):
        store(Wheel("2.6.2", 0, changed), catalog)
    assert Releases(catalog).newest.name == "3.3.1"


def test_an_interpreter_that_is_not_there_is_a_config_error(tmp_path, capsys):
    assert main(["patch", "signatures", str(tmp_path / "python")]) == 2
    assert "name an interpreter that has Paddle" in capsys.readouterr().err


def test_a_function_that_nothing_asks_for_is_named(monkeypatch):
    monkeypatch.setitem(CONDITIONS, "is_idle", bool)
    assert check_catalog(shipped_catalog()) == ["nothing uses the function is_idle"]


def test_a_name_or_an_operator_cannot_be_registered_twice():
    def in_float64(match): ...

    with pytest.raises(ValueError, match="two functions named in_float64"):
        CONDITIONS.add(in_float64)
    with pytest.raises(ValueError, match="two functions for erf"):
        DECOMPOSITIONS.under("erf")(in_float64)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("  inplace_pass: {rules: [overwrites_a_live_operand]}", "", "inplace_pass has no verdict"),
        ("{rules: [ends_a_near_shuffle]}", "{}", "shuffle_channel_detect_pass has no verdict"),
        ("[ends_a_near_shuffle]", "[shuffles]", "shuffle_channel_detect_pass names shuffles, which is no rule"),
        ("verdicts:", "verdicts:\n  old_pass: {sound: It is gone.}", "no pipeline has old_pass"),
    ],
)
def test_each_pass_needs_a_verdict_by_rules_that_exist(tmp_path, old, new, problem):
    passes = shutil.copytree(SHIPPED, tmp_path / "patches") / "passes.yaml"
    passes.write_text(passes.read_text().replace(old, new))
    assert check_catalog(Catalog(passes.parent)) == [f"passes.yaml: {problem}"]
