"""`--prove` in real Paddle: each result, and what follows from it."""

import os
import shutil
import subprocess

import apache_beam as beam
import numpy as np
import pytest

import pipelines
import pirlib
from pipelines.proving import trial
from pipelines.proving.interface import interface_of
from pipelines.real_paddle import child
from pipelines.real_paddle.serving import Server
from pipelines.transforms import ConvertModels, FindModels, WriteReport
from pirlib import ConfigError
from pirlib.model.reading import read
from pirlib.targets.releases import shipped_releases
from tests.jobs import run, run_steps, write_files
from tests.paddle.harness import HERE, paddle_python
from tests.pirlib.legacy.samples import case_file
from tests.support import CORPUS, DATA, LFS_POINTER, ODD_FILES, TESTS, codes, edited, place_model, tree

LEGACY = TESTS / "demo" / "classifier-from-2.6.2"
HAZARDS = DATA / "hazards"
IMAGE_SIZES = (1, 32, 32), (2, 64, 64), (1, 32, 32), (2, 64, 128), (1, 32, 32)
"""Two sizes, other values at the first, an oblong, and zeros."""


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    subprocess.run([paddle_python("3.0.0"), HERE / "inside" / "save_proof_cases.py", folder], check=True)
    return folder


def proved(home, folder=None, **fields):
    """Prove the one model in `folder`, or else in `home`/in, on drawn inputs unless it has a `.inputs.npz`."""
    (record,) = run_steps(home, input=folder or home / "in", prove=True, exclude=["io.npz"], **fields).records.values()
    return record


def patch(home, operator, attribute, type, value):
    action = f"{{action: modify_attr, object: {attribute}, type: pir::{type}Attribute, data: {value}}}"
    write_files(home, {"patches/4.yaml": f"op_patches: [{{op_name: pd_op.{operator}, actions: [{action}]}}]".encode()})
    return home / "patches"


@pytest.mark.parametrize(
    ("folder", "target", "runtime", "engines"),
    [
        (CORPUS / "3.0.0/model_cnn", "3.3.1", "predictor", ("3.0.0", "3.3.1", "predictor")),
        (CORPUS / "3.3.1/model_cnn", "3.0.0", "predictor-no-onednn", ("3.3.1", "3.0.0", "predictor-no-onednn")),
        (LEGACY, "3.3.1", "executor", ("2.6.2", "3.3.1", "executor")),
        (ODD_FILES / "leaky-for-onnx", "paddle2onnx-2.1", "predictor", ("3.3.1", "2.1.0", "paddle2onnx")),
        (CORPUS / "3.3.1/model_cnn", "2.6", "predictor", ("3.3.1", "2.6.2", "predictor")),
        (CORPUS / "3.3.1/model_cnn", "openvino", "predictor", ("3.3.1", "2026.5.1", "openvino")),
    ],
    ids=["upgrade", "downgrade", "legacy", "paddle2onnx", "to legacy", "openvino"],
)
def test_a_right_conversion_is_the_same(folder, target, runtime, engines, tmp_path):
    record = proved(tmp_path, folder, target=target, runtime=runtime)

    proof = record.proof
    assert (record.status, proof.result, proof.reason, codes(record.diagnostics, "warning")) == ("converted", "same", None, [])  # fmt: skip
    assert (proof.source_release, proof.target_release.partition("-")[0], proof.runtime) == engines
    assert [(output.result, output.largest_difference < 1e-5) for output in proof.outputs] == [("same", True)]
    assert pipelines.prove(folder, tmp_path / "out", to=target, runtime=runtime).result == "same"


def test_a_cured_model_is_the_same_where_the_uncured_one_segfaults(tmp_path):
    original = HAZARDS / "conv-leaky-relu" / "fails-conv"
    record = proved(tmp_path, original)
    assert (record.proof.result, record.changes[-1].step) == ("same", "cure predictor-leaky-relu-crashes")

    run_steps(tmp_path, input=original, output=tmp_path / "uncured", runtime="executor")
    proof = pipelines.prove(original, tmp_path / "uncured")
    assert (proof.result, proof.reason) == ("fails", "on the converted model, Paddle 3.3.1 crashed (SIGSEGV)")
    assert pipelines.prove(original, tmp_path / "uncured", runtime="executor").result == "same"


def test_a_patch_that_changes_a_value_differs_and_is_not_written(tmp_path):
    place_model(tmp_path / "in")
    record = proved(tmp_path, patches=patch(tmp_path, "batch_norm_", "epsilon", "Float", 0.01))

    assert (record.status, record.proof.result, codes(record.diagnostics, "error")) == ("blocked", "differs", ["proof-differs"])  # fmt: skip
    assert [(output.result, output.largest_difference > 1e-4) for output in record.proof.outputs] == [("differs", True)]
    assert not any(tree(tmp_path / "out").values())


@pytest.mark.parametrize(("allow", "status"), [([], "blocked"), (["measured-difference"], "converted")])
def test_a_model_that_was_declared_not_exact_is_written_only_if_its_difference_is_waived(tmp_path, allow, status):
    record = proved(tmp_path, CORPUS / "3.0.0/cast_float16", exact=False, allow=allow)

    assert (record.status, record.exact, record.proof.result) == (status, False, "differs")
    assert "measured-difference" in codes(record.diagnostics)
    assert 0 < record.proof.outputs[0].largest_difference < 0.01


@pytest.mark.parametrize(
    ("case", "change", "ending"),
    [
        ("counted_boxes", ("full", "value", "Double", 2e9), "crashed (SIGSEGV)"),
        ("counting_loop", ("increment_", "value", "Float", 0), "ran over its time limit"),
        ("repeats", ("repeat_interleave", "repeats", "Int32", 60_000_000), "ResourceExhausted"),
    ],
    ids=["segfault", "endless loop", "memory"],
)
def test_a_model_that_fails_costs_one_record(cases, case, change, ending, tmp_path, monkeypatch):
    if case == "counting_loop":
        monkeypatch.setattr(trial, "BASE_SECONDS", 4)
    monkeypatch.setattr(child, "memory_limit", lambda: 2**31)
    for release in ("3.0.0", "3.3.1"):
        child.child_in(paddle_python(release)).forget()
    for name, source in {"a": case, "b": "embedding"}.items():
        shutil.copytree(cases / source, tmp_path / "in" / name)

    ran = run_steps(tmp_path, prove=True, runtime="executor", patches=patch(tmp_path, *change))

    assert {path[0]: record.proof.result for path, record in ran.records.items()} == {"a": "fails", "b": "same"}
    assert ending in ran.records["a/inference.json"].proof.reason
    assert ran.errors == {"a/inference.json": ["proof-fails"]}
    assert sorted(tree(tmp_path / "out")) == ["b/inference.json", "b/inference.pdiparams"]


def test_what_proves_nothing_is_written_but_fails_the_run(cases, tmp_path):
    home = tmp_path / "in"
    for case in ("constant", "not_finite", "random", "takes_only_real_inputs"):
        shutil.copytree(cases / case, home / case)
    place_model(home / "no_weights").with_suffix(".pdiparams").unlink()
    place_model(home / "pointer").with_suffix(".pdiparams").write_bytes(LFS_POINTER)
    custom = edited("3.0.0/model_mlp", "pd_op.tanh", lambda op: setattr(op, "name", "custom_op.gate"))
    place_model(home / "custom", "3.0.0/model_mlp").write_bytes(custom)
    np.savez(place_model(home / "bad_inputs").with_suffix(".inputs.npz"), other=np.zeros(3))

    ran = run_steps(tmp_path, prove=True)

    reasons = {
        path.partition("/")[0]: [code for code in codes(record.diagnostics, "warning") if code.startswith("unproved-")]
        for path, record in ran.records.items()
    }
    assert reasons == {
        "constant": ["unproved-no-evidence"],
        "not_finite": ["unproved-no-evidence"],
        "random": ["unproved-random"],
        "takes_only_real_inputs": ["unproved-original-fails"],
        "no_weights": ["unproved-no-weights"],
        "pointer": ["unproved-no-weights"],
        "custom": ["unproved-operator"],
        "bad_inputs": ["unproved-bad-inputs"],
    }
    assert (ran.summary.proofs, ran.summary.exit_status) == ({"same": 0, "differs": 0, "fails": 0, "not_run": 8}, 1)
    assert tree(tmp_path / "out").keys() == tree(home).keys() - {"bad_inputs/inference.inputs.npz"}


@pytest.mark.parametrize(
    ("case", "seed", "shapes"),
    [
        ("embedding", 0, [{"ids": [1, 32]}, {"ids": [3, 45]}, {"ids": [1, 32]}]),
        ("logarithm", 1, [{"x": [1, 6]}, {"x": [3, 6]}, {"x": [1, 6]}]),
        ("halved_and_doubled", 0, [{"x": [n, 3, h, w]} for n, h, w in IMAGE_SIZES]),
        ("boxes", 1, [{"x": [2, 2, 8, 8], "boxes": [3, 4], "counts": [2]}] * 2),
    ],
)
def test_inputs_are_drawn_until_the_original_takes_them(cases, case, seed, shapes, tmp_path):
    proof = proved(tmp_path, cases / case, runtime="executor").proof
    assert (proof.result, proof.seed, proof.input_shapes) == ("same", seed, shapes)


def test_rounding_is_no_difference_but_a_small_fault_is(cases, tmp_path):
    assert proved(tmp_path, cases / "large_sums").proof.result == "same"

    program = pirlib.loads((tmp_path / "out" / "inference.json").read_bytes())
    factor = next(op for op in program.walk() if op.name == "pd_op.full" and op.attributes["value"].value == 1000)
    factor.attributes["value"] = pirlib.Attribute(factor.attributes["value"].kind, 1000.5)
    (tmp_path / "out" / "inference.json").write_bytes(pirlib.dumps(program))
    assert pipelines.prove(cases / "large_sums", tmp_path / "out").result == "differs"


@pytest.mark.parametrize(("release", "program"), [("2.6.2", LEGACY / "inference.pdmodel"), ("3.3.1", CORPUS / "3.3.1/model_cnn/inference.json")])  # fmt: skip
def test_a_nudge_of_the_weights_moves_the_outputs_a_little(release, program):
    interface = interface_of(
        read(program.read_bytes(), pirlib.ModelFiles(program.name, None), shipped_releases()).program
    )
    ones = {name: np.ones(np.abs(type.shape), "float32") for name, type, *_ in interface.inputs}

    def output(**options):
        with Server(child.child_in(paddle_python(release)), program, "executor", 60, **options) as server:
            return server.run(ones)[0]

    assert 0 < np.abs(output(nudge=(0, 8), weights=interface.weights) - output()).max() < 1e-4


@pytest.mark.parametrize("name", ["inference.inputs.npz", "io.npz"])
def test_inputs_beside_the_model_are_used(cases, name, tmp_path):
    shutil.copytree(cases / "takes_one_width", tmp_path / "in")
    place_model(tmp_path / "in", stem="neighbour")
    np.savez(tmp_path / "in" / name, x=np.linspace(0, 1, 77).reshape(1, 77))

    proof = run_steps(tmp_path, prove=True).records["inference.json"].proof

    assert (proof.result, proof.inputs_file, proof.seed, proof.input_shapes) == ("same", name, None, [{"x": [1, 77]}])


def test_a_file_that_no_paddle_loads_is_proved_against_its_repair(tmp_path):
    program = place_model(tmp_path / "in")
    program.write_bytes(program.read_text().encode("utf-16"))
    proof = proved(tmp_path).proof
    assert (proof.result, proof.repaired) == ("same", True)


@pytest.mark.parametrize("target", ["3.3.1", "paddle2onnx-2.1"])
def test_two_recurrent_layers_are_served(target, tmp_path):
    assert proved(tmp_path, ODD_FILES / "two-recurrent-layers", target=target).proof.result == "same"


def test_weights_in_other_files_are_found(tmp_path):
    shutil.copytree(ODD_FILES / "separate-parameters", tmp_path / "in" / "separate")
    old = {"__model__": "inference.pdmodel", "params": "inference.pdiparams"}
    write_files(tmp_path / "in" / "old", {name: (LEGACY / source).read_bytes() for name, source in old.items()})
    assert run_steps(tmp_path, prove=True, runtime="executor").summary.proofs["same"] == 2


def test_an_interpreter_of_another_release_is_refused_before_any_work(tmp_path):
    place_model(tmp_path / "in")
    with pytest.raises(ConfigError, match=r"has paddle 3\.0\.0, not Paddle 3\.3\.1"):
        proved(tmp_path, paddle={"3.3.1": paddle_python("3.0.0")})
    assert not any(tree(tmp_path / "out").values())


def test_a_pool_and_the_transforms_give_one_report_and_install_nothing_that_is_named(tmp_path, monkeypatch):
    for case in ("model_cnn", "model_mlp", "softplus"):
        place_model(tmp_path / "in" / case, f"3.0.0/{case}")
    paddle = {release: paddle_python(release) for release in ("3.0.0", "3.3.1")}
    monkeypatch.setenv("PADDLE_ENVS", str(tmp_path / "cache"))

    ran = run(tmp_path, prove=True, paddle=paddle, workers=2)
    with beam.Pipeline("FnApiRunner") as pipeline:
        converting = ConvertModels(tmp_path / "out2", prove=True, paddle=paddle)
        pipeline | FindModels(tmp_path / "in") | converting | WriteReport(tmp_path / "report2")

    assert ran.summary.headline() == "3 of 3 models ready for Paddle 3.3.1, 3 proved. None fails the run"
    assert tree(tmp_path / "report") == tree(tmp_path / "report2")
    assert not (tmp_path / "cache").exists()


def test_two_models_are_compared_with_their_own_weights(tmp_path):
    original = place_model(tmp_path / "a")
    weights = place_model(tmp_path / "b").with_suffix(".pdiparams")
    assert pipelines.prove(original, tmp_path / "b", to="3.0.0").result == "same"

    weights.write_bytes(weights.read_bytes()[:-4] + np.float32(9).tobytes())
    assert pipelines.prove(original, tmp_path / "b").result == "differs"


@pytest.mark.parametrize(
    ("case", "result"),
    [("flow_jit_list_append", "same"), ("old_bilinear_interp", "same"), ("slice_tensor_list", "not_run")],
    ids=["runs once for each load", "rounds its coordinates", "drawn bounds select nothing"],
)  # fmt: skip
def test_a_right_model_is_not_blamed_for_the_proofs_own_ways(case, result, tmp_path):
    names = "inference.pdmodel", "inference.pdiparams"
    write_files(tmp_path / "in", {name: content for name in names if (content := case_file(case, name))})
    record = proved(tmp_path)
    assert (record.status, record.proof.result) == ("converted", result)


def test_a_tie_that_is_broken_the_other_way_is_no_rounding():
    original = HAZARDS / "rounded-halves" / "fails-halves"
    assert [pipelines.prove(original, original, to="3.0.0", runtime=r).result for r in ("executor", "predictor")] == ["same", "differs"]  # fmt: skip


def test_a_name_that_is_not_utf8_stays_text(tmp_path):
    program = place_model(tmp_path / "in", stem=os.fsdecode(b"caf\xe9"))
    shutil.copyfile(CORPUS / "3.0.0/model_cnn/io.npz", program.with_suffix(".inputs.npz"))
    proof = proved(tmp_path).proof
    assert (proof.result, proof.inputs_file) == ("same", "caf\\xe9.inputs.npz")


@pytest.mark.parametrize("case", ["lost_epsilon", "dynamic_batch"])
def test_drawn_inputs_find_the_faults_that_noise_of_one_size_hides(cases, case, tmp_path):
    assert pipelines.prove(cases / case, cases / case, to="3.0.0").result == "differs"
    assert proved(tmp_path, cases / case).proof.result == "same"


@pytest.mark.parametrize("case", ["cached_attention", "graph", "takes_one_width"])
def test_axes_and_counts_that_depend_on_each_other_are_drawn(cases, case, tmp_path):
    assert proved(tmp_path, cases / case).proof.result == "same"


def test_an_output_that_hardly_varies_proves_nothing(cases, tmp_path):
    record = proved(tmp_path, cases / "hardly_varies")
    assert (record.proof.result, codes(record.diagnostics, "warning")) == ("not_run", ["unproved-no-evidence"])


@pytest.mark.parametrize("is_archived", [False, True])
def test_each_file_of_a_folder_is_a_run_and_none_is_mirrored(cases, is_archived, tmp_path):
    home = shutil.copytree(cases / "logarithm", tmp_path / "loose" / "m")
    (home / "inference.inputs").mkdir()
    np.savez(home / "inference.inputs/a.npz", x=np.full((1, 6), 2.0))
    np.savez(home / "inference.inputs/b.npz", x=np.linspace(1, 2, 12).reshape(2, 6), mask=np.ones(2))
    if is_archived:
        shutil.make_archive(tmp_path / "in" / "m", "tar", home.parent, "m")
    else:
        home.parent.rename(tmp_path / "in")

    (record,) = run_steps(tmp_path, prove=True).records.values()

    proof = record.proof
    assert (proof.result, proof.inputs_file, proof.unused_arrays) == ("same", "inference.inputs/", ["b.npz:mask"])
    assert (proof.input_shapes, codes(record.diagnostics, "warning")) == ([{"x": [1, 6]}, {"x": [2, 6]}], ["inputs-unused"])  # fmt: skip
    assert not any(".inputs" in name for name in tree(tmp_path / "out"))


def test_given_inputs_may_have_any_size_that_the_original_takes(tmp_path):
    program = place_model(tmp_path / "in", "3.0.0/softplus")
    (declared,) = interface_of(pirlib.loads(program.read_bytes())).inputs
    shape = [abs(size) + 3 for size in declared.type.shape]
    np.savez(program.with_suffix(".inputs.npz"), np.random.default_rng(0).normal(size=shape))
    proof = proved(tmp_path, runtime="executor").proof
    assert (max(declared.type.shape) > 0, proof.result, proof.input_shapes) == (True, "same", [{declared.name: shape}])


def test_a_program_is_proved_under_the_name_that_it_is_served_by(tmp_path):
    program = place_model(tmp_path / "a")
    place_model(tmp_path / "b").rename(tmp_path / "b/inference.pdmodel")
    assert pipelines.prove(program, tmp_path / "b/inference.pdmodel", to="3.0.0").result == "fails"
