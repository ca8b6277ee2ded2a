"""Paths as Windows spells them, with `ntpath` in the place of `os.path`."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from pipelines import Job
from pipelines.discovery import lists as model_list
from pipelines.storage import aliases, paths
from pirlib import ConfigError


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    for module in (paths, aliases, model_list):
        monkeypatch.setattr(module, "os", SimpleNamespace(**vars(os) | {"path": ntpath}))


@pytest.mark.parametrize(
    ("typed", "folder", "name"),
    [
        (r"C:\models\ocr\inference.json", "C:/models/ocr", "inference.json"),
        (r"C:\inference.json", "C:/", "inference.json"),
        (r"\\server\share\a\..\m.json", "//server/share/", "m.json"),
    ],
)
def test_a_path_splits_and_joins(typed, folder, name):
    path = paths.normalised(typed)
    assert (paths.split(path), paths.join(folder, name)) == ((folder, name), path)


@pytest.mark.parametrize("output", [r"C:\Models\next", r"c:\MODELS", "C:/models/", "C:\\"])
def test_an_output_that_overlaps_the_input_is_refused(output):
    with pytest.raises(ConfigError, match="overlaps the input"):
        Job(mode="convert", input=r"C:\Models", output=output, report=r"D:\report")


def test_an_output_beside_the_input_and_a_listed_path_are_understood():
    job = Job(mode="convert", input=r"C:\Models", output=r"C:\Models-next", report=r"D:\report")
    assert (job.input, job.output) == ("C:/Models", "C:/Models-next")
    assert model_list.place_in(job.input, r"c:\models\ocr\inference.json") == "ocr/inference.json"
