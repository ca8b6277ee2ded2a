"""The models that the reports in this folder describe. Each release wrote those from the job files beside them."""

from tests.jobs import write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import place_model

CASES = {
    "antialias": "3.3.1/new_interp_antialias",
    "cnn": "3.0.0/model_cnn",
    "float16": "3.0.0/cast_float16",
    "mlp": "3.0.0/model_mlp",
    "new-cnn": "3.3.1/model_cnn",
    "resize": "3.3.1/interp_bilinear_scale_inexact",
}


def write_fleet(folder, *, has_later_models):
    for name, case in CASES.items():
        place_model(folder / name, case)
    place_model(folder / "cut").with_suffix(".pdiparams").write_bytes(b"")
    place_model(folder / ".cache")
    if has_later_models:
        legacy = {f"legacy/{name}": case_file("conv2d", name) for name in ("inference.pdmodel", "inference.pdiparams")}
        write_files(folder, legacy | {"custom/inference.pdmodel": case_file("iou_similarity")})
        program = place_model(folder / "risky", CASES["mlp"])
        program.rename(program.with_suffix(".JSON"))
