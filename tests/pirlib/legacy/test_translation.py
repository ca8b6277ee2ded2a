import subprocess
import sys

import pytest

import pirlib
from pirlib.diagnostics.findings import errors, inexact
from pirlib.legacy.table import table_of
from pirlib.legacy.to_pir.translation import read_export
from pirlib.serde.weights import stored_parameters
from pirlib.targets.releases import SHIPPED
from tests.pirlib.legacy.samples import DIFFERENT, REFUSED, case_file, cases, on_sequences
from tests.pirlib.legacy.writing import op, program, translated, variable
from tests.support import codes

XY = [variable("x", 2, 3), variable("y", 2, 3)]


def said(findings):
    return [(finding.code, finding.operator) for finding in findings]


def test_every_sample_gives_a_sound_program_or_says_why_not():
    translations = {case: translated(case_file(case)) for case in cases()}

    assert {case for case, translation in translations.items() if translation.blockers} == REFUSED
    written = {case: t.program for case, t in translations.items() if t.program}
    assert [case for case, program in written.items() if errors(pirlib.verify(program, release="3.0.0"))] == []
    warned = {case for case, translation in translations.items() if inexact(translation.findings)}
    assert warned == DIFFERENT - {"max_with_nan"} | {"weight_updated"}
    assert ("nan-handling-changes", "reduce_max") in said(translations["max_with_nan"].findings)


def test_the_tested_operators_are_those_of_the_samples_that_paddle_judges():
    programs = [read_export(case_file(case)) for case in set(cases()) - REFUSED - DIFFERENT]
    programs += map(read_export, on_sequences().values())
    assert {op.type for program in programs for block in program.blocks for op in block.ops} == table_of(SHIPPED).tested


def test_inputs_follow_their_columns_and_keep_their_names():
    ops = translated(case_file("format_feed_names")).program.walk()
    names = [op.attributes["name"].value for op in ops if op.name == "pd_op.data"]
    assert names == ["image", "scale_factor", "im/shape.0"]


def test_a_weight_that_nothing_reads_keeps_its_record():
    data = program([*XY, variable("unread", 4, persistable=True)], [op("relu", "X=x", "Out=y")])
    assert [parameter.name for parameter in stored_parameters(translated(data).program.walk())] == ["unread"]


def test_the_stamp_is_reported_and_call_stacks_are_not_copied():
    translation = translated(program(XY, [op("relu", "X=x", "Out=y", op_callstack="/home/me")], version=2004002))
    assert (translation.version, translation.findings) == (2004002, [])
    assert b"/home/me" not in pirlib.dumps(translation.program)


def test_a_file_from_after_3_0_is_not_exact():
    translation = translated(program(XY, [op("round", "X=x", "Out=y")], version=3003001))
    assert said(inexact(translation.findings)) == [("results-differ", None)]


def test_every_blocker_is_listed_with_its_operator():
    ops = [
        op("my_custom", "X=x", "Out=y"),
        op("sequence_pool", "X=y", "Out=y"),
        op("relu_grad", "X=y", "Out=y"),
        op("relu", "X=y Extra=x", "Out=y"),
        op("relu", "X=y", "Out=y"),
    ]
    translation = translated(program([variable("x", -1, 3, lod_level=2), XY[1]], ops))

    assert translation.program is None
    assert said(translation.blockers) == [
        ("legacy-lod", "feed"),
        ("legacy-operator", "my_custom"),
        ("legacy-lod", "sequence_pool"),
        ("legacy-operator", "relu_grad"),
        ("legacy-form", "relu"),
    ]
    assert all(b.severity == "error" and "FLAGS_enable_pir_api=0" in b.remedy for b in translation.blockers)


@pytest.mark.parametrize(
    ("attributes", "findings", "blockers"),
    [
        ({"use_mkldnn": True, "fuse_relu": False}, [], []),
        ({"fuse_relu": True}, [], ["legacy-form"]),
        ({"axis": "last"}, [], ["legacy-form"]),
        ({"temperature": 2.0}, ["legacy-unknown-attribute"], []),
    ],
)
def test_no_attribute_is_dropped_silently(attributes, findings, blockers):
    translation = translated(program(XY, [op("softmax", "X=x", "Out=y", **attributes)]))
    assert [finding.code for finding in inexact(translation.findings)] == findings
    assert [finding.code for finding in translation.blockers] == blockers


def test_an_attribute_without_a_default_is_not_made_up():
    assert said(translated(program(XY, [op("clip", "X=x", "Out=y", min=0.0)])).blockers) == [("legacy-form", "clip")]


def test_an_operator_that_was_never_run_is_not_exact():
    translation = translated(program(XY, [op("dirichlet", "Alpha=x", "Out=y")]))
    assert said(inexact(translation.findings)) == [("legacy-untested", "dirichlet")]


def test_boxes_that_only_lod_counts_are_refused():
    translation = translated(program(XY, [op("roi_align", "X=x ROIs=x", "Out=y")]))
    assert said(translation.blockers) == [("legacy-lod", "roi_align")]


def test_protobuf_is_not_imported_until_a_legacy_file_is_met():
    check = "import sys, pirlib.legacy; sys.exit('google.protobuf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("type", "attributes", "code"),
    [("relu6", {"threshold": 4.0}, "results-differ"), ("relu", {"novelty": 1}, "legacy-unknown-attribute")],
)
def test_each_program_hears_of_a_form_that_an_earlier_one_had(type, attributes, code):
    for size in (2, 3):
        data = program([variable("x", size), variable("y", size)], [op(type, "X=x", "Out=y", **attributes)])
        assert said(translated(data).findings) == [(code, type)]


def test_each_reader_of_lod_gets_it_back_from_the_input():
    outcome = pirlib.convert(on_sequences()["tagger"], to="3.3.1", runtime="executor")
    program = pirlib.loads(outcome.data)
    graph = program.use_def()
    readers = [op for op in program.walk() if op.name in ("pd_op.gru", "pd_op.crf_decoding", "pd_op.fetch")]
    resets = [graph.producer(op.operands[0]) for op in readers]
    assert [(op.name, graph.producer(op.operands[1]).name) for op in resets] == [("pd_op.lod_reset", "pd_op.data")] * 5
    assert outcome.exact


@pytest.mark.parametrize("name", on_sequences())
def test_a_model_on_sequences_is_blocked_for_a_consumer(name):
    outcome = pirlib.convert(on_sequences()[name], to="onnx")
    assert (outcome.status, set(codes(outcome.diagnostics, "error"))) == ("blocked", {"unsupported-operator"})
