"""What `jit.load` needs in Paddle 2.6. That it then serves the model is judged in tests/paddle."""

import pytest
from msgspec import structs

import pirlib
from pirlib import Code
from pirlib.legacy import read_export, trips_jit_load
from pirlib.serde.legacy_program import AttributeType, LegacyAttributes
from pirlib.serde.legacy_schema import MESSAGES
from pirlib.serde.legacy_writer import write_legacy
from tests.pirlib.legacy.samples import case_file
from tests.support import codes


def edited(case, edit):
    program = read_export(case_file(case))
    for block in program.blocks:
        block.ops[:] = [new for op in block.ops for new in edit(op)]
    return write_legacy(program)


def without_copies(op):
    no_attributes = LegacyAttributes()
    no_attributes.types = {}
    return [structs.replace(op, type="assign", attributes=no_attributes) if op.type == "scale" else op]


def there_and_back(data):
    return pirlib.convert(pirlib.convert(data, to="3.0.0").data, to="2.6").data


def ends(data):
    """Return each output with the type of the operator that writes it."""
    ops = read_export(data).blocks[0].ops
    writers = {name: op.type for op in ops for name in op.names_written}
    return [(name, writers[name]) for op in ops if op.type == "fetch" for name in op.names_read]


def frozen(data):
    blocks = map(MESSAGES["ParsedBlock"].FromString, MESSAGES["Program"].FromString(data).blocks)
    return {variable.frozen for block in blocks for variable in block.variables}


@pytest.mark.parametrize("case", ["reduce_to_scalar", "old_mean", "norms"])
def test_a_translation_keeps_the_copies_by_which_it_finds_the_outputs(case):
    data = there_and_back(case_file(case))
    assert ends(data) == ends(case_file(case))
    assert not trips_jit_load(read_export(data))


@pytest.mark.parametrize("runtime", ["executor", "predictor"])
def test_a_bool_keeps_its_place_among_the_outputs(runtime):
    outcome = pirlib.convert(case_file("cast"), to="2.6", runtime=runtime)
    assert Code.OUTPUTS_MOVE in codes(outcome.diagnostics)
    ops = read_export(outcome.data).blocks[0].ops
    closing = [op.type for op in ops if op.type == "fetch" or op.names_written[0].startswith("save_infer_model")]
    assert closing == [type for _, writer in ends(outcome.data) for type in ["scale", "fetch"][writer != "scale" :]]
    assert [name for name, _ in ends(outcome.data)] == [name for name, _ in ends(case_file("cast"))]


def test_an_output_gets_back_the_copy_that_an_optimiser_took():
    outcome = pirlib.convert(edited("conv2d", without_copies), to="2.6", runtime="executor")
    assert (ends(outcome.data), outcome.diagnostics) == (ends(case_file("conv2d")), [])


@pytest.mark.parametrize("case", ["einsum", "old_missing_attributes"])
def test_what_a_gradient_needs_is_written_out(case):
    outcome = pirlib.convert(case_file(case), to="2.6", runtime="executor")
    assert (outcome.status, trips_jit_load(read_export(outcome.data))) == ("converted", False)


def test_only_a_translation_with_a_branch_or_a_loop_stops_gradients():
    assert [frozen(there_and_back(case_file(case))) for case in ("conv2d", "flow_jit_cell_loop")] == [{False}, {True}]


def test_a_loop_is_written_anew_only_if_it_uses_part_of_a_split():
    def with_a_part_unread(op):
        inputs = {slot: [first if name == second else name for name in names] for slot, names in op.inputs.items()}
        return [structs.replace(op, inputs=inputs)]

    whole = case_file("flow_jit_cell_loop")
    ops = [op for block in read_export(whole).blocks[1:] for op in block.ops]
    first, second, *_ = next(op.outputs["Out"] for op in ops if op.type == "split")
    programs = whole, edited("flow_jit_cell_loop", with_a_part_unread)
    assert [pirlib.convert(data, to="2.6", runtime="executor").data == data for data in programs] == [True, False]


@pytest.mark.parametrize(("case", "is_at_risk"), [("cast", False), ("pad_all_axes", True)])
def test_a_predictor_keeps_the_scales_that_paddleslim_noted(case, is_at_risk):
    def calibrated(op):
        attributes = LegacyAttributes(op.attributes, out_threshold=1.0)
        attributes.types = op.attributes.types | {"out_threshold": AttributeType.FLOAT}
        return [structs.replace(op, attributes=attributes)]

    data = edited(case, calibrated)
    outcome = pirlib.convert(data, to="2.6")
    assert (outcome.data, outcome.at_risk) == (data, is_at_risk)


def test_what_trips_it_and_has_no_exact_cure_is_at_risk_where_it_is_the_runtime():
    data = edited("before_0d_output", without_copies)
    outcome = pirlib.convert(data, to="2.6", runtime="executor")
    assert (outcome.data, outcome.at_risk, codes(outcome.diagnostics)) == (data, True, [Code.LEGACY_TRIPS_JIT_LOAD])
    assert Code.LEGACY_TRIPS_JIT_LOAD not in codes(pirlib.convert(data, to="2.6").diagnostics)
