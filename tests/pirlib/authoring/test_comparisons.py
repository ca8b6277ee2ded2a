"""The list of operators that were compared across releases, and the page made from it."""

import pytest

from pirlib.authoring.comparisons import Role, compared_operators, kind_of, record_compared, uncompared
from pirlib.targets.releases import shipped_releases


@pytest.mark.parametrize(
    ("operator", "kind"),
    [
        ("pd_op.decayed_adagrad", Role.FORWARD),
        ("pd_op.relu_", Role.IN_PLACE),
        ("pd_op.adam_dense_param_sparse_grad_", Role.IN_PLACE),
        ("pd_op.relu_grad_", Role.GRADIENT),
        ("pd_op.abs_coo_grad_sp", Role.GRADIENT),
    ],
)
def test_a_name_gives_the_kind(operator, kind):
    assert kind_of(operator) is kind


def test_a_recorded_operator_leaves_the_page_and_the_earlier_ones_stay(tmp_path):
    path = tmp_path / "compared.txt"
    path.write_text("relu\n")
    assert "`relu_`" in uncompared(path)

    record_compared(["pd_op.relu_", "builtin.combine"], path)

    assert compared_operators(path) == {"pd_op.relu", "pd_op.relu_"}
    assert [name for name in ("`relu`", "`relu_`", "`relu_grad`") if name in uncompared(path)] == ["`relu_grad`"]


def test_two_releases_declare_each_compared_operator():
    newest = shipped_releases().newest
    assert [name for name in compared_operators() if len(newest.having(name)) < 2] == []
