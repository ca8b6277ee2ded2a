"""Files from 3.0.0b2 to 3.0.0rc1, which carry the stamp of 3.0.0."""

import numpy as np
import pytest

import pirlib
from pirlib import ConfigError
from tests.pirlib.rewrites.models import Constant, Dynamic, call
from tests.pirlib.rewrites.prereleases import X
from tests.support import DATA, codes, find, saved


def beta(case):
    return (DATA / "prereleases" / case / "inference.json").read_bytes()


def backwards(x, end, result):
    """An array as the end is computed."""
    bounds = [Constant(bound, "int64") if isinstance(bound, int) else bound for bound in (4, end, -1)]
    return call("strided_slice", [x, *bounds], [result], axes=[0]).between("3.0.0", "3.3.1").data


@pytest.mark.parametrize(
    ("data", "saver", "is_rewritten", "exact"),
    [
        (backwards(X, -1, X), "3.0.0b2", True, True),
        (backwards(X, -1, X[:0]), "3.0.0", False, True),
        (backwards(X, -7, X[:4]), "3.0.0b2", True, True),
        (backwards(X, -7, X), "3.0.0", False, True),
        (backwards(Dynamic(X), -(2**31), Dynamic(X)), "3.0.0", False, True),
        (backwards(Dynamic(X), -1, Dynamic(X)), "3.0.0b2", True, False),
    ],
)
def test_a_backward_slice_shows_which_release_saved_it(data, saver, is_rewritten, exact):
    outcome = pirlib.convert(data, to="3.0.0", runtime="executor", exact=False)
    assert (outcome.source_releases, bool(outcome.changes), outcome.exact) == ([saver], is_rewritten, exact)
    (cell,) = pirlib.audit(data, to=["3.0.0"], runtime="executor").matrix
    assert (cell.verdict, cell.exact) == ("convertible" if is_rewritten else "as_is", exact)


@pytest.mark.parametrize(("source", "status"), [("3.0.0b2", "converted"), ("3.0.0", "unchanged")])
def test_the_users_word_settles_a_slice_of_open_size(source, status):
    outcome = pirlib.convert(backwards(Dynamic(X), -1, Dynamic(X)), to="3.0.0", source=source, runtime="executor")
    assert (outcome.status, outcome.exact, outcome.diagnostics) == (status, True, [])


def test_a_declared_size_outweighs_the_users_word():
    outcome = pirlib.convert(backwards(X, -1, X), to="3.0.0", source="3.0.0", runtime="executor")
    assert (outcome.source_releases, codes(outcome.diagnostics)) == (["3.0.0b2"], ["source-not-used"])


@pytest.mark.parametrize("x", [X, Dynamic(X)])
def test_a_later_releases_reversal_is_left_alone_though_the_user_names_the_beta(x):
    data = backwards(x, -(2**31), x)
    outcome = pirlib.convert(data, to="3.0.0", source="3.0.0b2", runtime="executor")
    assert (outcome.data, codes(outcome.diagnostics)) == (data, ["source-not-used"])


@pytest.mark.parametrize("end", [np.array([-1]), -7])
def test_bounds_that_the_beta_may_read_otherwise_are_warned_of_until_the_user_names_a_release(end):
    data = backwards(Dynamic(X), end, Dynamic(X))
    outcomes = [pirlib.convert(data, to="3.0.0", source=s, runtime="executor") for s in (None, "3.0.0", "3.0.0b2")]
    assert [(outcome.status, codes(outcome.diagnostics)) for outcome in outcomes] == [
        ("unchanged", ["beta-slice"]),
        ("unchanged", []),
        ("converted", []),
    ]


def test_a_file_with_the_reversals_of_both_is_not_exact():
    bounds = [[Constant(bound, "int64") for bound in pair] for pair in ((4, 4), (-1, -(2**31)), (-1, -1))]
    square = Dynamic(np.zeros((5, 5), "float32"), (0, 1))
    data = call("strided_slice", [square, *bounds], [square], axes=[0, 1]).between("3.0.0", "3.3.1").data
    outcome = pirlib.convert(data, to="3.0.0", runtime="executor", exact=False)
    assert (outcome.data, outcome.exact) == (data, False)
    assert pirlib.convert(data, to="3.0.0", source="3.0.0b2", runtime="executor").source_releases == ["3.0.0b2"]


def test_adam_gains_the_operand_the_result_and_the_attribute_of_amsgrad():
    outcome = pirlib.convert(beta("train_cnn_adam"), to="3.3.1", runtime="executor")
    adam = find(pirlib.loads(outcome.data), "pd_op.adam_")
    assert (adam.operands[5].id, len(adam.results), adam.attributes["amsgrad"].value) == (0, 7, False)


@pytest.mark.parametrize(("source", "found"), [(None, ["nan-handling-changes"]), ("3.0.0", []), ("3.0.0-rc1", [])])
def test_a_file_that_the_beta_may_have_saved_gets_its_note_on_nan(source, found):
    outcome = pirlib.convert(beta("max_with_nan"), to="3.3.1", source=source, runtime="executor")
    assert (outcome.exact, codes(outcome.diagnostics)) == (True, found)


def test_a_file_that_shows_no_prerelease_is_of_3_0_0_and_no_prerelease_is_a_column():
    outcome = pirlib.audit(saved("3.0.0/model_cnn"))
    assert (outcome.source_releases, outcome.matrix[0].release) == (["3.0.0"], "3.0.0")


@pytest.mark.parametrize("name", ["3.0.0b2", "3.0.0-beta2", "3.0.0rc0"])
def test_a_prerelease_is_no_target(name):
    with pytest.raises(ConfigError, match=r"install Paddle 3\.0\.0 or later"):
        pirlib.audit(saved("3.0.0/model_cnn"), to=[name])
