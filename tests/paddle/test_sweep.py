"""A sample of the sweep: an operator of each family, and those whose changes the sweep found."""

from tests.paddle.sweep import Grade, sweep

SAMPLE = (
    "add_n", "bmm", "erf_", "fake_dequantize_max_abs", "lrn", "nextafter", "nms", "randperm", "reduce_as",
    "sequence_softmax", "sparse_relu", "unbind",
)  # fmt: skip


def test_each_swept_model_gives_the_same_outputs_or_says_so(tmp_path):
    results = list(sweep(tmp_path, ("3.0.0", "3.3.1"), SAMPLE))

    assert [result for result in results if result.grade not in (Grade.RIGHT, Grade.DECLARED)] == []
    compared = {name.removeprefix("pd_op.") for result in results for name in result.compared}
    assert set(SAMPLE) - compared == {"sparse_relu"}
    assert "relu_coo_sp" in compared
