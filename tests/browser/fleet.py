"""A fleet with something of everything that the page shows, and its audit beside a baseline."""

import shutil

from tests.jobs import run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import CASES, DATA, LFS_POINTER, TESTS, place_model

BLOCKED = "3.3.1/new_interp_antialias"
WITHOUT_PARAMETERS = "3.0.0/expand_as"
"""The predictor of 3.0.0 cannot load it."""
WITH_BAD_WEIGHTS = ("weights/cut-short", "weights/lfs", "weights/missing")
NEWLY_BROKEN = [f"search/ranker-{number:02}" for number in range(12)]
GONE = [f"retired/model-{number:02}" for number in range(10)]


def place_legacy(folder, case):
    files = {name: case_file(case, name) for name in ("inference.pdmodel", "inference.pdiparams")}
    write_files(folder, {name: data for name, data in files.items() if data})


def place_hazard(folder, case):
    shutil.copytree(DATA / "hazards" / case, folder)


def place_oddities(models):
    """Legacy models, one to cure, one at risk, one that is damaged, and those with bad weights."""
    shutil.copytree(TESTS / "demo/classifier-from-2.6.2", models / "legacy/classifier")
    place_legacy(models / "legacy/boxes", "iou_similarity")
    place_hazard(models / "ocr/detector", "interp-onednn-error/fails-nearest")
    at_risk = place_model(models / "ocr/shouting", "3.0.0/model_mlp")
    at_risk.rename(at_risk.with_suffix(".JSON"))
    place_model(models / "ocr/empty").write_bytes(b"")
    cut_short, lfs, missing = (
        place_model(models / name, "3.3.1/model_mlp").with_suffix(".pdiparams") for name in WITH_BAD_WEIGHTS
    )
    cut_short.write_bytes(cut_short.read_bytes()[:-8])
    lfs.write_bytes(LFS_POINTER)
    missing.unlink()


def audit_with_baseline(home):
    models = home / "in"
    for case in CASES:
        place_model(models / case, case)
    for name in (*NEWLY_BROKEN, *GONE):
        place_model(models / name, "3.0.0/model_mlp")
    place_model(models / "search/embedder", BLOCKED)
    run_steps(home, "audit", report=home / "before")

    shutil.rmtree(models / "retired")
    for name in NEWLY_BROKEN:
        place_model(models / name, BLOCKED)
    place_model(models / "search/embedder", "3.0.0/model_mlp")
    place_oddities(models)
    return run_steps(home, "audit", baseline=home / "before")
