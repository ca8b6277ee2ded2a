import html
import json
import re
from itertools import pairwise

import msgspec
import pytest
import yaml

from pirlib import ConfigError, Severity
from pirlib.diagnostics.known_errors import Cause, KnownError, known_errors
from pirlib.rules.hazards import Hazard, known_hazards
from pirlib.targets.releases import shipped_releases
from pirlib.views.explanations import explain, with_symptoms
from tests.support import DATA

CASES = {
    case["case"]: case
    for file in ("error_texts.yaml", "error_texts_around_models.yaml")
    for case in yaml.safe_load((DATA / file).read_text("utf-8"))
}
LOG = """\
which: no ccache in (/usr/bin): No such file or directory
I0131 09:30:01.5  41 loader.py:12] reading /srv/ocr/inference.json, and the attribute table
Traceback (most recent call last):
  File "C:\\new\\serve.py", line 7, in <module>
    predictor = serve(config)
{}
Aborted (core dumped)
"""


def names(text):
    return [[cause.name for cause in causes] for causes in explain(text)]


def cut(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


def pastings(text):
    yield LOG.format(text)
    yield "\r\n".join(cut(text, 23))
    yield "\n".join(f"> {line}" for line in cut(text, 70))
    yield "\n".join(f"│ \x1b[1;31m{line}\x1b[0m │" for line in cut(text, 31))
    yield json.dumps({"log": "\n  ".join(f"\x1b[31m{line}" for line in cut(text, 50))})
    yield html.escape(text)
    yield text.encode("utf-16").decode(errors="replace")
    yield text.replace("model/inference", "D:\\模型 (v2)\\text_rec").replace("/paddle/paddle/", "..\\paddle\\")


@pytest.mark.parametrize("name", CASES)
def test_a_real_error_gets_its_causes_in_order_however_it_is_pasted(name):
    case = CASES[name]
    (causes,) = explain(case["text"])

    assert [cause.name for cause in causes][: len(case["causes"])] == case["causes"]
    answer = " ".join(f"{cause.cause} {cause.remedy}" for cause in causes)
    assert [words for words in case.get("says", []) if words not in answer] == []
    assert len(causes) == 1 or all(cause.check for cause in causes)
    assert [pasted for pasted in pastings(case["text"]) if explain(pasted) != [causes]] == []


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "[Hint:" in case["text"]])
def test_a_message_or_its_hint_is_enough(name):
    case = CASES[name]
    message, hint = case["text"].split("[Hint:")
    for part in (message, hint, re.sub(r"\.(cc|h):\d+", r".\1:9", hint)):
        (causes,) = names(part)
        assert case["causes"][0] in causes


@pytest.mark.parametrize(
    "text",
    [
        "",
        "FileNotFoundError: image.png does not exist",
        "ValueError: (InvalidArgument) The file does not exist.",
        "AttributeError: 'Config' object does not exist",
        "AssertionError: the label is not right",
        "KeyError: 'image'",
        "the user is not registered",
        "Unknown id 7",
        "ModuleNotFoundError: No module named 'paddleboard'",
        "ModuleNotFoundError: No module named 'torch.fluid'",
        "AttributeError: 'Config' object has no attribute 'port'",
        "AttributeError: module 'os' has no attribute 'base'",
        "error: unknown argument: recursive",
        "IndexError: index 3 is out of bounds for axis 0 with size 3",
        "ResourceExhaustedError: Out of memory error on GPU 0.",
        "FileNotFoundError: [Errno 2] No such file or directory: 'labels.json'",
        LOG,
    ],
)
def test_an_error_of_another_kind_gets_no_answer(text):
    assert explain(text) == []


def test_a_text_that_much_else_prints_says_so_and_gives_way_to_a_better_one():
    assert names("UnicodeDecodeError: 'gbk' codec can't decode byte 0xad") == [["another file's encoding"]]
    (crashes,) = names("Segmentation fault (core dumped)")
    assert {"predictor-leaky-relu-crashes", "predictor-wrong-extension", "another crash"} <= set(crashes)
    elsewhere = "C++ Traceback (most recent call last):\n-----\n0   inflateReset2\nFatalError: `Segmentation fault`"
    assert names(elsewhere) == [["another crash", "predictor-kernel-fails"]]
    assert names("key 'D' not found\nSegmentation fault (core dumped)") == [["nan-spelling"]]


def test_the_errors_of_a_log_come_in_its_order_and_once():
    assert names("key 'D' not found\nIndexError: map::at\n" * 3) == [["nan-spelling"], ["nightly-build"]]
    assert names("IndexError: map::at\nkey 'D' not found") == [["nightly-build"], ["nan-spelling"]]
    assert names("error[too-new] a.json\nwarning[weights-missing] b.json") == [["too-new"], ["weights-missing"]]


def test_every_symptom_leads_to_its_code():
    pairs = [
        (code, symptom) for code, hazard in known_hazards(shipped_releases()).items() for symptom in hazard.symptoms
    ]
    assert pairs
    assert [(code, symptom) for code, symptom in pairs if not any(code in causes for causes in names(symptom))] == []


def test_a_new_hazard_joins_the_error_that_has_its_symptom():
    error = KnownError((Cause("cut-short"),), texts=("it broke",))
    hazard = Hazard("predictor-loop-hangs", Severity.WARNING, "", "", (), symptoms=("Oh, it broke", "it hangs"))
    joined, new = with_symptoms([error], [hazard])
    assert [cause.code for cause in joined.causes] == ["cut-short", "predictor-loop-hangs"]
    assert (new.texts, [cause.code for cause in new.causes]) == (("it hangs",), ["predictor-loop-hangs"])


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("{causes: [{code: too-new}]}", "needs texts or patterns"),
        ("{texts: [' '], causes: [{code: too-new}]}", "blank"),
        ("{patterns: ['('], causes: [{code: too-new}]}", "no regular expression"),
        ("{texts: [a], causes: []}", "needs a cause"),
        ("{texts: [a], causes: [{code: too-new}, {code: too-deep}]}", "needs a check"),
        ("{texts: [a], causes: [{title: b}]}", "must be given"),
        ("{texts: [a], causes: [{code: too-new, remedi: b}]}", "remedi"),
        ("{texts: [a], causes: [{code: too-now}]}", "too-new"),
    ],
)
def test_a_wrong_entry_is_refused_when_it_is_loaded(tmp_path, entry, complaint):
    (tmp_path / "errors.yaml").write_text(f"- {entry}")
    with pytest.raises((msgspec.ValidationError, ConfigError), match=complaint):
        with_symptoms(known_errors(tmp_path), [])


def test_each_failure_of_a_log_is_explained_as_it_would_be_alone():
    alone = {case["text"]: names(LOG.format(case["text"])) for case in CASES.values()}
    for first, second in pairwise(alone):
        both = names(LOG.format(first) + LOG.format(second))
        assert set(map(tuple, both)) == set(map(tuple, alone[first] + alone[second]))


def test_an_exception_that_wraps_another_is_no_failure_of_its_own():
    inner = LOG.format(CASES["weights cut short"]["text"])
    chained = "12:00:01 The above exception was the direct cause of the following exception:\n12:00:01 "
    outer = "Traceback (most recent call last):\nValueError: Invalid model file"
    assert names(inner + chained + outer) == names(inner) != names(inner + outer)


def test_a_finding_of_ours_hides_only_the_error_that_it_explains():
    log = LOG.format(CASES["weights cut short"]["text"]) + LOG.format(CASES["an archive"]["text"])
    assert names(f"error[weights-mismatch] a/inference.json\n{log}") == [["weights-mismatch"], ["archived-model"]]


def test_a_tensor_without_memory_is_the_models_fault_only_while_it_loads():
    text = CASES["a race: no memory"]["text"]
    loading = f"    predictor = inference.create_predictor(config)\n                ^^^^^^^^^^^^^^^^\n{text}"
    assert names(loading)[0][0] == "predictor-folding-fails"
    assert names(f"    predictor.run()\n{text}")[0][0] == "threads that share a predictor"


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("paddlepaddle              3.4.0", "--to 3.4.0 --paddle 3.4.0=PYTHON`"),
        ("Successfully installed paddlepaddle-gpu-3.5.1", "--to 3.5.1 --paddle 3.5.1=PYTHON`"),
        ("Paddle version: 3.4.0", "--to 3.4.0 --paddle 3.4.0=PYTHON`"),
        ("paddleocr 3.4.0, paddlex 3.4.2", "--to RELEASE`"),
        ("paddlepaddle==3.3.1", "--to RELEASE`"),
        ("saved by Paddle 3.4.0, and loaded by Paddle 3.3.1", "--to RELEASE`"),
    ],
)
def test_a_log_of_a_later_paddle_gets_the_flags_that_learn_it(line, flags):
    for name in ("an operand too few", "an interpolation, by its first word"):
        ((cause, *_),) = explain(f"{line}\n{CASES[name]['text']}")
        assert f"`pirfleet convert INPUT OUTPUT {flags}" in cause.remedy


def test_each_target_that_a_remedy_names_is_known_or_learnt():
    causes = [cause for error in known_errors() for cause in error.all_causes]
    advised = re.findall(r"--to ([\w.-]*\w)( --paddle \1=PYTHON)?", " ".join(cause.remedy for cause in causes))
    bare = {target for target, learnt in advised if not learnt}
    assert bare - {"RELEASE", "2.6", "onnx", *shipped_releases().target_names} == set()


def test_a_warning_about_cuda_hides_no_other_error():
    warning = "The third-party dynamic library (libnvinfer.so) that Paddle depends on is not configured correctly."
    for name in ("a race: a segfault", "a scalar in Tile", "any other module"):
        assert names(CASES[name]["text"])[0] in names(f"{warning}\n{CASES[name]['text']}")
