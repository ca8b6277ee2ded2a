import json
from functools import cache

import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, FormatError
from tests.support import CASES, LFS_POINTER, ODD_FILES, block, op, rewritten, saved

CNN = saved("3.0.0/model_cnn")


def reversed_keys(tree):
    if isinstance(tree, dict):
        return {key: reversed_keys(tree[key]) for key in reversed(tree)}
    return [reversed_keys(item) for item in tree] if isinstance(tree, list) else tree


def test_every_compact_file_comes_back_byte_for_byte():
    compact = [case for case in CASES if "readable" not in case]
    assert [case for case in compact if pirlib.dumps(pirlib.loads(saved(case))) != saved(case)] == []


@pytest.mark.parametrize(
    "variant",
    [
        b"\xef\xbb\xbf" + CNN,
        CNN + b"\n",
        rewritten(CNN, indent=2).replace(b"\n", b"\r\n"),
        CNN.decode().encode("utf-16"),
        CNN.decode().encode("utf-16-be"),
        CNN.decode().encode("utf-32"),
        json.dumps(reversed_keys(json.loads(CNN)), separators=(",", ":")).encode(),
        CNN.replace(b"/LeakyReLU/", rb"\/Leaky\u0052eLU\/"),
    ],
    ids=["bom", "newline", "pretty-crlf", "utf-16", "utf-16-be", "utf-32", "reordered", "escapes"],
)
def test_other_spellings_of_the_json_give_paddles(variant):
    assert pirlib.dumps(pirlib.loads(variant)) == CNN


@cache
def long_and_deep():
    """A program that is respelled piece by piece: it holds a long array at the deepest level there may be."""
    inner = op("custom_op.leaf", values=Attribute.array(AttrKind.F64, [n / 7 for n in range(3000)]))
    for _ in range(64):
        inner = op("custom_op.wrap", regions=[[block(inner)]])
    return pirlib.dumps(pirlib.Program.of([inner], version=1))


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: b"\n" + data + b"\n",
        lambda data: b"\xef\xbb\xbf " + data.replace(b",", b" ,\t").replace(b":", b" : "),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b'"args":[]', b'"args":[' + b" " * 70_000 + b"]", 1),
        lambda data: data.replace(b'{"#":"block","args":[],', b'{"args": [],"\\u0023":"block",'),
    ],
    ids=["newline", "spaces", "utf-16", "long-and-empty", "reordered"],
)
def test_a_long_program_is_respelled_as_a_short_one_is(respell):
    data = long_and_deep()
    assert pirlib.dumps(pirlib.loads(respell(data))) == data


def test_unknown_keys_survive_at_the_deepest_level():
    data = long_and_deep().replace(b'"O":[]}', b'"O":[],"note":[1.50]}')
    assert b"note" in data
    assert pirlib.dumps(pirlib.loads(data)) == data


def test_numbers_keep_their_spelling_through_a_pretty_file():
    spelled = CNN.replace(b"0.10000000149011612", b"918.7583618164063")
    assert pirlib.dumps(pirlib.loads(spelled.replace(b",", b", "))) == spelled


def test_keys_that_paddle_does_not_write_survive_at_every_level():
    tree = json.loads(CNN)
    top = tree["program"]["regions"][0]["blocks"][0]
    for node in (tree, tree["base_code"], top, top["ops"][0], top["ops"][-1]["I"][0], top["ops"][-1]["A"][0]):
        node["note"] = {"kept": [1, "é"]}
    assert json.loads(pirlib.dumps(pirlib.loads(json.dumps(tree).encode()))) == tree


def test_custom_dialects_and_keyword_arguments_round_trip():
    tree = json.loads(pirlib.dumps(pirlib.Program.of([op("custom_op.a"), op("onednn_op.b"), op("test1.c")])))
    top = tree["program"]["regions"][0]["blocks"][0]
    top["kwargs"] = [{"#": -1, "TT": {"#": "0.t_f32"}, "key": "k"}]
    data = json.dumps(tree, separators=(",", ":"), sort_keys=True).encode()

    program = pirlib.loads(data)

    assert [each["#"] for each in top["ops"]] == ["3.a", "onednn_op.b", "-2.c"]
    assert [each.name for each in program.walk()] == ["custom_op.a", "onednn_op.b", "test1.c"]
    assert (program.block.kwargs[0].key, pirlib.dumps(program)) == ("k", data)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", Code.EMPTY_FILE),
        (b" \r\n", Code.EMPTY_FILE),
        (CNN[:1000], Code.CUT_SHORT),
        (CNN[:5], Code.CUT_SHORT),
        (CNN.decode().encode("utf-16")[:1001], Code.CUT_SHORT),
        (LFS_POINTER, Code.LFS_POINTER),
        (b"\n<!DOCTYPE html><html>", Code.WEB_PAGE),
        ((ODD_FILES / "legacy.pdmodel").read_bytes(), Code.LEGACY_MODEL),
        (b"PK\x03\x04\x14\x00", Code.ARCHIVED_MODEL),
        (b'{"model_name": "demo"}', Code.NOT_A_PROGRAM),
        (b"[1]", Code.NOT_A_PROGRAM),
        (b"\x89PNG\r\n", Code.NOT_A_PROGRAM),
        (CNN.replace(b'"pir"', b'"xir"'), Code.NOT_A_PROGRAM),
        (CNN.replace(b'"version":1', b'"version":"1"'), Code.MALFORMED),
        (CNN.replace(b"LeakyReLU", b"Leaky\xffeLU"), Code.MALFORMED),
        (CNN + b"}", Code.MALFORMED),
        (CNN.replace(b'"DA":[]', b'"DA":' + b"[" * 100_000 + b"]" * 100_000), Code.TOO_DEEP),
    ],
    ids=lambda value: value if isinstance(value, Code) else "",
)
def test_what_is_no_program_is_named_for_what_it_is(data, code):
    with pytest.raises(FormatError) as raised:
        pirlib.loads(data)
    assert raised.value.problem.code == code


def test_a_file_cut_short_says_where():
    with pytest.raises(FormatError, match="at byte 1000"):
        pirlib.loads(CNN[:1000])


@pytest.mark.parametrize(("depth", "is_refused"), [(64, False), (65, True)])
def test_regions_nest_up_to_the_stated_limit(depth, is_refused):
    inner = op("custom_op.leaf")
    for _ in range(depth):
        inner = op("custom_op.wrap", regions=[[block(inner)]])
    outcome = pirlib.convert(pirlib.dumps(pirlib.Program.of([inner], version=1)), to="3.3.1")
    assert (outcome.diagnostics[0].code == Code.TOO_DEEP) == (outcome.status == "invalid") == is_refused
