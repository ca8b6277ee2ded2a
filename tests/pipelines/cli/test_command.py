import io
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

import pirlib
from pipelines.cli import main
from tests.support import CORPUS, PIRFLEET, RELEASES, edited, place_model, saved

OLD, NEW = (str(CORPUS / release / "model_cnn" / "inference.json") for release in ("3.0.0", "3.3.1"))


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return call


def test_the_closing_table_and_the_exit_status(command, tmp_path):
    place_model(tmp_path / "in" / "a")
    status, text = command("convert", "in/a/inference.json", "one")
    assert (status, text.splitlines()[:2]) == (0, ["target  ready", "3.3.1   1"])
    assert text.splitlines()[-1].startswith("1 of 1 model ready for Paddle 3.3.1. None fails the run")

    (tmp_path / "in" / "\x1b[2J[red]\n.json").write_text("")
    status, text = command("convert", "in", "out", "--", "--runner=DirectRunner", "--direct_num_workers=1")
    assert (status, "error[empty-file] \\x1b[2J[red]\\n.json" in text, "\x1b" in text) == (1, True, False)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["convert", "nowhere", "out"], "does not exist"),
        (["convert", OLD, "out", "--to", "3.9"], "unknown release '3.9'"),
        (["convert", OLD, "out", "--to", "3.0.0", "--to", "3.3.1"], "one target"),
        (["convert", OLD, "out", "--patches", "."], "holds no patch"),
        (["convert", OLD, NEW + "/x"], "Not a directory"),
        (["convert", OLD, "out", "--", "--runner=Imagined"], "Beam refuses its options"),
        (["convert", OLD, "out", "--", "--direct_num_workers=many"], "Beam refuses its options"),
        (["convert", OLD, "out", "--", "--runner=DaskRunner"], "wrong results"),
        (["convert", OLD, "out", "--", "--runner=DataflowRunner"], "cannot reach"),
        (["audit", OLD, "--report", NEW], "is a file"),
        (["run", "job.yaml"], "cannot read job.yaml"),
        (["inspect", "."], "name a program file"),
        (["diff", OLD, __file__], "not a PIR program"),
        (["explain", "all is well"], "no code of ours"),
        (["patch", "draft", "3.3.1", "3.0.0"], "written upwards"),
    ],
)
def test_a_users_mistake_gives_status_2_and_a_sentence(command, arguments, complaint):
    status, text = command(*arguments)
    assert (status, complaint in text, len(text.splitlines())) == (2, True, 1), text


def test_inspect(command):
    status, text = command("inspect", OLD)
    assert (status, text.splitlines()[:7]) == (
        0,
        [
            "file version  1",
            "saved by      3.0.0",
            "inputs        x0: tensor<-1x4x8x8xf32>",
            "outputs       fetch_name_0: tensor<-1x3xf32>",
            "weights       10 parameters, 2,852 bytes; inference.pdiparams matches",
            "operators     32 in all",
            "                  10  builtin.parameter",
        ],
    )
    assert command("inspect", OLD, "--ir") == (0, str(pirlib.loads(saved("3.0.0/model_cnn"))))


def test_diff_shows_the_retypes_that_paddles_text_hides(command):
    assert str(pirlib.loads(saved("3.0.0/model_cnn"))) == str(pirlib.loads(saved("3.3.1/model_cnn")))
    status, text = command("diff", OLD, NEW)
    assert (status, text.splitlines()[:5]) == (
        1,
        [
            "~ file version: 1 -> 4",
            "~ pd_op.leaky_relu #16 in /LeakyReLU/",
            "    negative_slope: f32 0.10000000149011612 -> f64 0.1",
            "~ pd_op.pool2d #18 in /MaxPool2D/",
            "    paddings: i32[] [0, 0] -> i64[] [0, 0]",
        ],
    )
    assert command("diff", OLD, OLD) == (0, "The programs are the same.\n")


def test_diff_shows_replaced_and_rewired_operators(command, tmp_path):
    (tmp_path / "a.json").write_bytes(pirlib.convert(saved("3.3.1/cuda_linear_v2"), to="3.3.0").data)
    _, text = command("diff", CORPUS / "3.3.1/cuda_linear_v2/inference.json", "a.json")
    assert text.splitlines() == ["- pd_op.linear_v2 #3", "+ pd_op.matmul #3", "+ pd_op.add #4"]

    (tmp_path / "b.json").write_bytes(
        edited("3.0.0/model_cnn", "pd_op.add", lambda op: setattr(op, "operands", op.operands[::-1]))
    )
    assert "operand 0 comes from elsewhere" in command("diff", OLD, "b.json")[1]


@pytest.mark.parametrize(
    ("pasted", "code"),
    [
        ("too-new", "too-new"),
        ("WEIGHTS_MISSING", "weights-missing"),
        ("ValueError: (InvalidArgument) Type of attribute:\n strides is not right.", "wrong-attribute-type"),
        ("strides is not right", "wrong-attribute-type"),
        ("IndexError: map::at", "nightly-build"),
        ("ConvertPirAttribute2RuntimeAttribute", "predictor-interpolation-fails"),
        ("[json.exception.out_of_range.403] key 'D' not found", "nan-spelling"),
        ("op [] kernel output args (0) defs should equal op outputs (1)", "missing-operator"),
        ("op [pd_op.tile] kernel output args (0) defs should equal op outputs (1)", "no-kernel"),
    ],
)
def test_explain(command, pasted, code):
    status, text = command("explain", pasted)
    assert (status, text.split()[0], "Cause:" in text, "Remedy:" in text) == (0, code, True, True)


def test_explain_ranks_several_causes_and_says_how_to_tell_them_apart(command):
    lines = command("explain", "Load operator fail to open file\nIndexError: map::at")[1].splitlines()
    assert [line for line in lines if line and not line.startswith(" ")] == [
        "weights-missing (warning), the likeliest of 2 causes",
        "predictor-no-parameters (warning), 2 of 2",
        "The text also holds another error:",
        "nightly-build (info)",
    ]
    assert [line.split()[0] for line in lines[1:4]] == ["Cause:", "Check:", "Remedy:"]


@pytest.mark.parametrize("arguments", [[], ["-"]])
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_explain_reads_a_log_from_standard_input(command, monkeypatch, arguments, encoding):
    log = "last read: \xff\nIndexError: map::at\n".encode(encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log), "utf-8"))
    assert command("explain", *arguments)[1].startswith("nightly-build")


def test_explain_says_how_to_give_a_log_that_is_named(tmp_path, capsys):
    (tmp_path / "my server.log").write_text("IndexError: map::at")
    assert main(["explain", str(tmp_path / "my server.log")]) == 2
    assert f"`pirfleet explain < '{tmp_path}/my server.log'`" in capsys.readouterr().err


def test_diff_across_formats_shows_only_what_a_legacy_file_can_say(command, tmp_path):
    for case in ("model_mlp", "model_cnn"):
        (tmp_path / f"{case}.pdmodel").write_bytes(pirlib.convert(saved(f"3.3.1/{case}"), to="2.6.2").data)
    assert command("diff", CORPUS / "3.3.1/model_mlp", "model_mlp.pdmodel") == (0, "The programs are the same.\n")
    text = command("diff", NEW, "model_cnn.pdmodel")[1]
    assert ("~ pd_op.leaky_relu" in text, "parameter" in text, "pd_op.conv2d" in text) == (True, False, False)


def test_inspect_and_diff_take_a_models_folder(command, tmp_path):
    place_model(tmp_path / "a", stem="model")
    place_model(tmp_path / "a", "3.0.0/model_mlp", stem="model.encode")
    place_model(tmp_path / "a" / "earlier")
    (tmp_path / "a" / "config.json").write_text("{}")
    assert command("inspect", "a/", "--ir") == command("inspect", OLD, "--ir")
    assert "model.pdiparams matches" in command("inspect", "a")[1]
    assert command("diff", "a", os.path.dirname(NEW)) == command("diff", OLD, NEW)

    place_model(tmp_path / "a", stem="other")
    status, text = command("inspect", "a")
    assert (status, "2 programs, such as model.json and other.json" in text) == (2, True)


def test_diff_takes_a_translation_and_not_the_copy_of_its_original(command, tmp_path):
    place_model(tmp_path / "in")
    place_model(tmp_path / "out").with_suffix(".pdmodel").write_bytes(
        pirlib.convert(saved("3.0.0/model_cnn"), to="2.6").data
    )
    assert "this is about out/inference.json" in command("inspect", "out")[1]
    assert "this is about out/inference.pdmodel" in command("diff", "in", "out")[1]
    assert "this is about out/inference.pdmodel" in command("diff", "out", "in")[1]


def test_the_closing_table_names_the_models_that_are_not_exact(command, tmp_path):
    place_model(tmp_path / "in" / "exact")
    for number in range(6):
        place_model(tmp_path / "in" / f"half-{number}", "3.0.0/cast_float16")
    lines = command("convert", "in", "out", "--workers", "1")[1].splitlines()
    start = lines.index("Not exact:") + 1
    assert [line.split() for line in lines[start : start + 6]] == [
        *([f"half-{number}/inference.json", "results-differ"] for number in range(5)),
        ["and", "1", "more", "in", "the", "report"],
    ]
    assert (
        "Not exact in at least one target:\n  inference.json  results-differ\n"
        in command("audit", "in/half-0/inference.json")[1]
    )
    assert "Not exact" not in command("audit", OLD)[1]


def test_releases(command):
    assert [line.split()[0] for line in command("releases")[1].splitlines()[1:]] == [
        "2.6.2",
        *RELEASES,
        "openvino",
        "paddle2onnx-2.1",
    ]


@pytest.mark.parametrize("arguments", [["inspect", OLD], ["diff", OLD, NEW], ["convert", OLD, "out"], ["audit", OLD]])
def test_looking_at_a_model_or_doing_one_file_imports_no_beam(tmp_path, arguments):
    script = "import sys, pipelines.cli as cli; cli.main(); print(sorted({'apache_beam', 'paddle'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=tmp_path).endswith(b"[]\n")


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [PIRFLEET, "audit", CORPUS / "3.0.0", "--include", "model_[cm]*", "--workers", "1"],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    shown = b""
    # When the other end closes, Linux raises and macOS returns nothing.
    with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert (process.wait(), "━".encode() in shown, b"Traceback" in shown) == (0, True, False)


@pytest.mark.parametrize(
    ("shell", "status"),
    [
        ('"$0" audit empty.json | true; exit "${PIPESTATUS[0]}"', 1),
        ('"$0" audit empty.json >&- 2>&-', 1),
        ('"$0" audit "$1" --to 3.0.0 > /dev/full', 0),
        ('"$0" inspect "$1" > /dev/full', 2),
        ('cat "$1" | "$0" inspect /dev/stdin', 0),
    ],
)
def test_pipes_that_are_closed_or_full_keep_the_exit_status(tmp_path, shell, status):
    (tmp_path / "empty.json").touch()
    done = subprocess.run(["bash", "-c", shell, PIRFLEET, OLD], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize("name", ["x\n::error::forged", "x\r::error::forged", "::error::forged"])
@pytest.mark.parametrize("arguments", [["audit"], ["inspect"], ["inspect", "--ir"], ["diff", OLD]])
def test_a_name_from_a_file_begins_no_line(command, tmp_path, arguments, name):
    program = pirlib.loads(saved("3.0.0/model_cnn"))
    for op in program.walk():
        if op.name == "pd_op.relu":
            op.name = f"pd_op.{name}"
        if op.name == "pd_op.data":
            op.attributes[name] = op.attributes["name"] = pirlib.Attribute(pirlib.AttrKind.STR, name)
    (tmp_path / f"{name}.json").write_bytes(pirlib.dumps(program))
    text = command(*arguments, f"./{name}.json")[1] + command(*arguments, f"./{name}.missing")[1]
    assert "forged" in text
    assert [line for line in text.splitlines() if line.lstrip().startswith("::")] == []


def test_a_patches_package_of_ones_own_hides_none_of_our_data(tmp_path):
    (tmp_path / "patches").mkdir()
    (tmp_path / "patches/__init__.py").touch()
    for verb in (["audit", NEW], ["explain", "map::at"]):
        assert subprocess.run([sys.executable, "-m", "pipelines", *verb], cwd=tmp_path).returncode == 0
