"""Paddle reads only local files, so a proof fetches what it needs."""

import pytest

from tests.jobs import run_steps
from tests.stores.conftest import emulators  # noqa: F401 - A fixture that every test here gets.
from tests.stores.objects import download, place, upload
from tests.support import CORPUS, tree


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_a_model_in_a_bucket_is_proved_on_the_inputs_beside_it(kind, tmp_path):
    files = tree(CORPUS / "3.0.0" / "model_cnn")
    output = place(kind, tmp_path)

    ran = run_steps(tmp_path, input=upload(files, place(kind, tmp_path)), output=output, prove=True)

    proof = ran.records["inference.json"].proof
    assert (proof.result, proof.inputs_file) == ("same", "io.npz")
    assert download(output).keys() == files.keys()
