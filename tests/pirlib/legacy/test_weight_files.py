import io

from pirlib.legacy import find_weight_files
from pirlib.serde.weights import stored_parameters
from tests.pirlib.legacy.samples import case_file
from tests.pirlib.legacy.writing import translated

PARAMETERS = stored_parameters(translated(case_file("format_weight_order")).program.walk())
COMBINED = case_file("format_weight_order", "inference.pdiparams")
IN_RECORD_ORDER = ["B", "b.w", "b/w", "b@w", "b_10", "b_2", "z"]
SIZE = len(COMBINED) // len(IN_RECORD_ORDER)  # All have one shape.
SEPARATE = {name: COMBINED[index * SIZE :][:SIZE] for index, name in enumerate(IN_RECORD_ORDER)}


def found(files, parameters=PARAMETERS):
    return find_weight_files(parameters, sorted(files, reverse=True), lambda name: io.BytesIO(files[name]))


def test_single_files_come_in_the_order_of_the_records():
    assert found({**SEPARATE, "README": b"notes"}) == (IN_RECORD_ORDER, None)


def test_a_combined_file_may_have_any_name():
    assert found({"epoch_9.bin": COMBINED, "labels.txt": b"cat"}) == (["epoch_9.bin"], None)


def test_of_two_files_that_fit_only_a_usual_name_decides():
    assert found({"a": COMBINED, "__params__": COMBINED}) == (["__params__"], None)
    problem = found({"a.bin": COMBINED, "b.bin": COMBINED}).problem
    assert (problem.code, "a.bin" in problem.message, "b.bin" in problem.message) == ("weights-ambiguous", True, True)


def test_a_missing_or_wrong_single_file_is_named():
    missing = found({name: data for name, data in SEPARATE.items() if name != "b_10"}).problem
    short = found({**SEPARATE, "b_2": SEPARATE["b_2"][:-1]}).problem
    assert (missing.code, short.code) == ("weights-missing", "weights-cut-short")
    assert "b_10" in missing.message
    assert "b_2" in short.message


def test_a_damaged_combined_file_is_not_called_missing():
    assert found({"__params__": COMBINED[:-1]}).problem.code == "weights-cut-short"


def test_a_variable_cannot_name_a_file_outside_the_folder():
    names, problem = found({"notes": b"x"}, [PARAMETERS[0]._replace(name="../secret")])
    assert (names, problem.code) == ([], "weights-missing")
