"""The promise in Paddle 2.6.2, OpenVINO and paddle2onnx: what we write runs there, or its record says why not."""

import shutil
import subprocess

import pytest

import pirlib
from tests.jobs import run_steps, write_files
from tests.paddle.harness import HERE, in_target, paddle_python
from tests.pirlib.legacy.samples import case_file, cases
from tests.support import CORPUS, ODD_FILES, codes

ONNX = "paddle2onnx-2.1"
# The operators with the most forms are drawn several times.
MANY_SIDED = "conv2d_transpose avg_pool2d adaptive_max2d nearest2d bilinear2d pad slice set_value gather branch loop"
MANY_SIDED += (
    " cuts_of_one_batch split_batch unrolled_cells lu einsum index_put on_a_graph multiclass_nms roi_align gru viterbi"
)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Each operator in a random form, some random networks, and the forward cases of the oldest release."""
    folder = tmp_path_factory.mktemp("models")
    for script, *arguments in (
        ("save_forms.py", "0", "1"),
        ("save_forms.py", "1", "3", "float32", *MANY_SIDED.split()),
        ("save_networks.py", "0", "12"),
    ):
        subprocess.run([paddle_python("3.3.1"), HERE / "inside" / script, folder, *arguments], check=True)
    shutil.copytree(CORPUS / "3.0.0", folder / "corpus", ignore=shutil.ignore_patterns("grad_*"))
    return folder


def broken_promises(home, target, runtime="executor", **fields):
    """Return the verdicts that no record foretold, and the share of the models that run right."""
    ran = run_steps(home, target=target, runtime=runtime, exact=False, **fields)
    records = {path.rpartition("/")[0]: record for path, record in ran.records.items()}
    verdicts = in_target(target, home / "out", runtime)
    assert all(codes(record.diagnostics, "error") for case, record in records.items() if case not in verdicts)
    declared = {case for case, verdict in verdicts.items() if verdict.startswith("differs") and not records[case].exact}
    warned = {case for case in verdicts if records[case].at_risk}
    broken = {case: verdict for case, verdict in verdicts.items() if verdict != "ok" and case not in declared | warned}
    return broken, list(verdicts.values()).count("ok") / len(records)


@pytest.mark.parametrize(("target", "least"), [("2.6.2", 0.95), ("openvino", 0.85), (ONNX, 0.85)])
def test_every_written_model_gives_the_same_outputs_or_says_so(models, target, least, tmp_path):
    broken, share = broken_promises(tmp_path, target, input=models)
    assert broken == {}
    assert share >= least


def place_legacy_case(folder, case, program):
    write_files(
        folder / case,
        program | {name: case_file(case, name) for name in ("inference.pdiparams", "io.npz") if case_file(case, name)},
    )


def test_legacy_models_survive_the_trip_to_the_newest_release_and_back(tmp_path):
    sample = [case for case in cases() if case.startswith(("model_", "flow_", "set_value_t", "rnn_", "interp_"))]
    for case in sample:
        place_legacy_case(
            tmp_path / "in", case, {"inference.json": pirlib.convert(case_file(case), to="3.3.1", exact=False).data}
        )
    broken, share = broken_promises(tmp_path, "2.6.2")
    assert broken == {}
    assert share >= 0.95


def test_what_paddle_2_saved_is_cured_for_its_own_predictor(tmp_path):
    for case in cases():
        outcome = pirlib.convert(case_file(case), to="2.6.2")
        if outcome.status == "converted" and not outcome.at_risk:
            place_legacy_case(tmp_path / "in", case, {"inference.pdmodel": case_file(case)})
    assert broken_promises(tmp_path, "2.6.2", "predictor") == ({}, 1)
    assert set(in_target("2.6.2", tmp_path / "in", "predictor").values()) != {"ok"}


def failing_in_jit_load(folder):
    command = [paddle_python("2.6.2"), HERE / "inside/run_with_jit.py", *sorted(folder.glob("[!.]*/"))]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()


@pytest.mark.parametrize("runtime", ["executor", "predictor"])
def test_jit_load_opens_what_it_tripped_over(runtime, tmp_path):
    tripping = ["cast", "full", "old_missing_attributes"]
    for case in tripping:
        place_legacy_case(tmp_path / "in", case, {"inference.pdmodel": case_file(case)})
    assert failing_in_jit_load(tmp_path / "in") == tripping
    shutil.copytree(ODD_FILES / "int8-weights-declared-float", tmp_path / "in/int8")
    subprocess.run([paddle_python("3.3.1"), HERE / "inside/save_forms.py", tmp_path / "in", "0", "6", "float32", "part_of_a_list"], check=True)  # fmt: skip
    assert broken_promises(tmp_path, "2.6.2", runtime) == ({}, 1)
    assert failing_in_jit_load(tmp_path / "out") == []


def test_cured_weights_load_though_they_hold_another_shape_than_is_declared(tmp_path):
    shutil.copytree(ODD_FILES / "int8-weights-declared-float", tmp_path / "in/int8")
    weights = tmp_path / "in/int8/inference.pdiparams"
    one_float, scalar = b"\4\0\0\0\x08\5\x10\1", b"\2\0\0\0\x08\5"
    weights.write_bytes(weights.read_bytes().replace(one_float, scalar))
    assert run_steps(tmp_path, target="2.6.2", runtime="predictor").statuses == {"int8/inference.pdmodel": "converted"}
    assert [in_target("2.6.2", tmp_path / "out", way) for way in ("executor", "predictor")] == [{"int8": "ok"}] * 2


def test_old_networks_reach_openvino(tmp_path):
    for case in ("prelu_forms", "model_crnn", "model_table_decoder", "flow_while_swap"):
        place_legacy_case(tmp_path / "in", case, {"inference.pdmodel": case_file(case)})
    assert broken_promises(tmp_path, "openvino") == ({}, 1)


def test_openvino_keeps_the_tensors_that_live_across_a_branch(tmp_path):
    subprocess.run([paddle_python("3.3.1"), HERE / "inside/save_forms.py", tmp_path / "in", "0", "4", "float32", "residual_across_a_branch"], check=True)  # fmt: skip
    assert broken_promises(tmp_path, "openvino") == ({}, 1)


@pytest.mark.parametrize("target", ["2.6.2", "openvino", ONNX])
def test_blocks_of_real_architectures(target, tmp_path):
    subprocess.run([paddle_python("3.3.1"), HERE / "inside/save_blocks.py", tmp_path / "in", "10", "5"], check=True)
    assert broken_promises(tmp_path, target, "predictor" if target == "2.6.2" else "executor") == ({}, 1)


def test_near_misses_of_its_passes_and_real_blocks_run_in_the_predictor_of_paddle_2(tmp_path):
    subprocess.run(
        [paddle_python("3.0.0"), HERE / "inside/save_near_misses.py", tmp_path / "in", "1000", "120"], check=True
    )
    assert broken_promises(tmp_path, "2.6.2", "predictor")[0] == {}


def test_the_default_predictor_of_paddle_2_gets_its_workarounds(tmp_path):
    forms = "pad_all_axes split layer_norm nearest2d avg_pool2d round softplus prelu index_put"
    subprocess.run(
        [paddle_python("3.3.1"), HERE / "inside/save_forms.py", tmp_path / "in", "0", "3", "float32", *forms.split()],
        check=True,
    )
    broken, share = broken_promises(tmp_path, "2.6.2", "predictor")
    assert broken == {}
    assert share >= 0.9


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    forms = "abs swish clip batch_norm channels_last smaller_first avg_pool1d avg_pool2d scale one_hot pointwise dropout split"
    script = HERE / "inside/save_forms.py"
    subprocess.run([paddle_python("3.0.0"), script, folder, "0", "20", "embedded", *forms.split()], check=True)
    return folder


@pytest.mark.parametrize("target", ["3.3.1", "2.6.2", "openvino"])
def test_operators_between_layers_that_are_fused_or_blocked(embedded, target, tmp_path):
    shutil.copytree(embedded, tmp_path / "in")
    broken, share = broken_promises(tmp_path, target, "executor" if target == "openvino" else "predictor")
    assert broken == {}
    assert share >= 0.85
