"""`--to onnx` writes a file that ONNX Runtime takes as it is."""

import numpy as np
import pytest

from pipelines.cli import main
from pipelines.real_paddle.engines import engine_named
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.real_paddle.serving import Server
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.pirlib.rules.programs import Number, Open, one_call
from tests.support import CORPUS, place_model, tree


def served(path, feed):
    with Server(Interpreters().child(engine_named("paddle2onnx-2.1")), path, "onnxruntime", 60) as server:
        return server.run(feed)


def test_the_file_lies_beside_the_copy_of_its_original_and_is_proved(tmp_path):
    place_model(tmp_path / "in/new", "3.3.1/model_cnn")
    write_files(tmp_path / "in/old", {name: case_file("conv2d", name) for name in ("inference.pdmodel", "inference.pdiparams")})  # fmt: skip

    ran = run(tmp_path, target="onnx", prove=True)

    written, given = tree(tmp_path / "out"), tree(tmp_path / "in")
    assert written.keys() - given.keys() == {"new/inference.onnx", "old/inference.onnx"}
    assert written.items() >= given.items()
    assert {(r.status, r.proof.result, r.proof.runtime) for r in ran.records.values()} == {("converted", "same", "onnxruntime")}  # fmt: skip
    assert all(record.onnx_opset >= 9 for record in ran.records.values())


def test_an_output_named_as_an_onnx_file_is_that_file_alone(tmp_path):
    case = CORPUS / "3.3.1/model_cnn"
    run_steps(tmp_path, input=case / "inference.json", output=tmp_path / "out/det.onnx", target="onnx")

    assert list(tree(tmp_path / "out")) == ["det.onnx"]
    io = np.load(case / "io.npz")
    (result,) = served(tmp_path / "out/det.onnx", {name[3:]: io[name] for name in io if name.startswith("in_")})
    np.testing.assert_allclose(result, io["out_0"], atol=1e-5)


def test_in_place_only_our_own_export_is_replaced_and_undo_removes_it(tmp_path):
    for name in ("ours", "theirs"):
        place_model(tmp_path / "in" / name)
    (tmp_path / "in/theirs/inference.onnx").write_bytes(b"somebody's own")
    before = tree(tmp_path / "in")

    for _ in range(2):
        ran = run_steps(tmp_path, output=None, in_place=True, target="onnx")
        assert ran.errors == {"theirs/inference.json": ["would-overwrite"]}
    assert main(["undo", str(tmp_path / "in")]) == 0

    assert tree(tmp_path / "in") == before


def test_a_model_without_its_weights_gives_no_file(tmp_path):
    write_files(tmp_path / "in", {"inference.json": (CORPUS / "3.3.1/model_cnn/inference.json").read_bytes()})
    ran = run_steps(tmp_path, target="onnx", allow=["weights-missing"])
    assert (ran.errors, tree(tmp_path / "out")) == ({"inference.json": ["onnx-not-written"]}, {})


@pytest.mark.parametrize("count", [1, 2])
def test_multinomial_keeps_its_distribution(tmp_path, count):
    weights = np.tile(np.array([0, 1, 3, 0], "float32"), (4000, 1))
    data, feed = one_call("multinomial", [Open(weights), Number(count, "int32")], Open(np.zeros((1, count), "int64"), (0,)), replacement=False)  # fmt: skip
    write_files(tmp_path / "in", {"inference.json": data})
    run_steps(tmp_path, target="onnx", exact=False)

    (drawn,) = served(tmp_path / "out/inference.onnx", feed)
    counts = np.bincount(drawn[:, 0], minlength=4)
    assert (counts[0], counts[3], abs(counts[1] - 1000) < 200) == (0, 0, True)
