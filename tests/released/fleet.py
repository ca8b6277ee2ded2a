"""The models that the reports in this folder describe. Release 0.1.0 wrote those, from the job files beside them."""

from tests.support import place_model

CASES = {
    "antialias": "3.3.1/new_interp_antialias",
    "cnn": "3.0.0/model_cnn",
    "float16": "3.0.0/cast_float16",
    "mlp": "3.0.0/model_mlp",
    "new-cnn": "3.3.1/model_cnn",
    "resize": "3.3.1/interp_bilinear_scale_inexact",
}


def write_fleet(folder):
    for name, case in CASES.items():
        place_model(folder / name, case)
    place_model(folder / "cut").with_suffix(".pdiparams").write_bytes(b"")
    place_model(folder / ".cache")
