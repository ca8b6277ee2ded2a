"""Installing a Paddle on first use. pip finds only the stand-ins that the test builds."""

import zipfile

import pipelines
from pipelines.cli import main
from pipelines.real_paddle.engines import paddle_engine
from pipelines.real_paddle.interpreters import Interpreters
from tests.support import place_model, tree


def write_wheel(folder, name, version, files):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        about = {
            "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
        }
        for path, text in (files | {f"{name}-{version}.dist-info/{key}": text for key, text in about.items()}).items():
            wheel.writestr(path, text)


def test_a_release_is_installed_once_and_one_that_cannot_be_is_an_error_for_its_models(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PADDLE_ENVS", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    write_wheel(tmp_path, "paddlepaddle", "3.3.1", {"paddle.py": '__version__ = "3.3.1"'})
    write_wheel(tmp_path, "setuptools", "99", {})
    for name in "ab":
        place_model(tmp_path / "in" / name)

    places = [str(tmp_path / name) for name in ("in", "out", "report")]
    status = main(["convert", *places[:2], "--report", places[2], "--prove", "--workers=1"])

    assert Interpreters().child(paddle_engine("3.3.1")).version() == "3.3.1"
    said = capsys.readouterr().err.splitlines()
    assert [line.partition(" into")[0] for line in said] == ["Installing Paddle 3.3.1", "Installing Paddle 3.0.0"]
    errors = [record.diagnostics[0] for record in pipelines.read_records(places[2])]
    assert [error.code for error in errors] == ["paddle-unavailable"] * 2
    assert "No matching distribution" in errors[0].message and "--paddle 3.0.0=PYTHON" in errors[0].message
    assert (status, any(tree(tmp_path / "out").values())) == (1, False)
    assert not (tmp_path / "cache" / "3.0.0").exists()
