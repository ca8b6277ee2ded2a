"""Runs in Paddle's interpreter. Usage: run_sequences.py FOLDER...

Holds each translation against what `save_sequences.py` recorded, with its LoD, in each runtime.
"""

import sys

import numpy as np
import paddle


def in_the_executor(folder, x, lod):
    engine, tensor = paddle.static.Executor(paddle.CPUPlace()), paddle.base.core.DenseTensor()
    tensor.set(x, paddle.CPUPlace())
    tensor.set_lod(lod)
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(f"{folder}/inference", engine)
        results = engine.run(program, {"x": tensor}, fetches, return_numpy=False)
        return [(np.array(result), result.lod()) for result in results]


def in_the_predictor(folder, x, lod, onednn=True):
    config = paddle.inference.Config(f"{folder}/inference.json", f"{folder}/inference.pdiparams")
    config.disable_glog_info()
    if not onednn:
        config.disable_mkldnn()
    engine = paddle.inference.create_predictor(config)
    engine.get_input_handle("x").copy_from_cpu(x)
    engine.get_input_handle("x").set_lod(lod)
    engine.run()
    handles = map(engine.get_output_handle, engine.get_output_names())
    return [(handle.copy_to_cpu(), handle.lod()) for handle in handles]


def check(folder):
    io = np.load(f"{folder}/io.npz")
    given = folder, io["x"], io["lod"].tolist()
    for results in (in_the_executor(*given), in_the_predictor(*given, onednn=False), in_the_predictor(*given)):
        for index, (array, lod) in enumerate(results):
            np.testing.assert_allclose(array, io[f"out_{index}"], rtol=1e-4, atol=1e-6, err_msg=folder)
            assert lod == io[f"lod_{index}"].tolist(), (folder, index, lod)


if __name__ == "__main__":
    paddle.enable_static()
    for each in sys.argv[1:]:
        check(each)
