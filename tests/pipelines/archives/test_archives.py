"""An archive is audited and converted like a folder, or refused as a whole."""

import gzip
import io
import random
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pirlib
from pipelines.archives import members
from pipelines.cli import main
from pirlib import Code, ConfigError
from tests.archives import KINDS, Link, archive_of, members_of, mode_of, model_files, tar_of, zip_of
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import codes, saved, stamped, tree

OLD = saved("3.0.0/model_cnn")
NEW = pirlib.convert(OLD, to="3.3.1").data
DET = {"det": None, "det/README": b"read me", **model_files("det"), "det/.keep": b"", "empty": None}
PROGRAM = "det/inference.json"
each_kind = pytest.mark.parametrize("kind", KINDS)


def converted(home, name, data, **fields):
    write_files(home / "in", {name: data})
    return run_steps(home, **fields), tree(home / "out").get(name)


def expected(files):
    return [(name, NEW if data == OLD else data, mode_of(name)) for name, data in files.items()]


@each_kind
def test_only_the_programs_change(tmp_path, kind):
    original = archive_of(DET, kind)
    ran, written = converted(tmp_path, f"ocr/det{kind}", original)
    assert (ran.statuses, ran.summary.exit_status) == ({f"ocr/det{kind}/{PROGRAM}": "converted"}, 0)
    assert (members_of(written), written[:2]) == (expected(DET), original[:2])
    assert converted(tmp_path / "again", f"det{kind}", original)[1] == written


def test_an_audit_gives_the_records_of_the_unpacked_folder(tmp_path):
    files = DET | model_files("rec", "3.3.1/model_mlp") | {"rec/inference.pdiparams": b"\0"}
    write_files(tmp_path / "folder/in/all.tgz", files)
    write_files(tmp_path / "packed/in", {"all.tgz": archive_of(files, ".tgz")})
    records = run(tmp_path / "packed", "audit", workers=2).records
    assert (records, len(records)) == (run_steps(tmp_path / "folder", "audit").records, 2)


NAMES = st.text("ab.é模 -#[", min_size=1, max_size=120).filter(lambda name: name.strip(". "))


@settings(max_examples=40)
@given(st.dictionaries(NAMES, st.none() | st.binary(max_size=1100), max_size=5), NAMES, st.sampled_from(KINDS), st.randoms())  # fmt: skip
def test_any_archive_keeps_its_members_with_their_order_names_and_modes(tmp_path_factory, others, folder, kind, order):
    entries = list((others | model_files(f"m{folder}")).items())
    order.shuffle(entries)
    _, written = converted(tmp_path_factory.mktemp("home"), f"a{kind}", archive_of(dict(entries), kind))
    assert members_of(written) == expected(dict(entries))


@each_kind
def test_damage_anywhere_gives_a_refusal_or_a_whole_archive(tmp_path, kind):
    sound, chance = archive_of(DET, kind), random.Random(1)
    for number in range(24):
        place = chance.randrange(8, len(sound))
        damaged = sound[:place] + (b"" if number % 2 else bytes([sound[place] ^ 0x55]) + sound[place + 1 :])
        write_files(tmp_path / str(number) / "in", {"a/x.json": OLD})
        ran, written = converted(tmp_path / str(number), f"det{kind}", damaged, allow=["weights-missing"])
        assert "error" not in ran.summary.statuses
        assert len(members_of(written)) == len(DET) if written else ran.summary.exit_status == 1


def encrypted():
    data = bytearray(zip_of(DET))
    data[data.rindex(b"PK\1\2") + 8] |= 1
    return bytes(data)


def with_a_long_header():
    header = tarfile.TarInfo("././@LongLink")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 40 << 20
    return gzip.compress(header.tobuf() + bytes(header.size), 1)


REFUSED = {
    "up": (lambda: tar_of(DET | {"det/../../x": b""}), "leads outside"),
    "absolute": (lambda: tar_of(DET | {"/etc/x": b""}), "leads outside"),
    "drive": (lambda: zip_of(DET | {"C:\\x": b""}), "leads outside"),
    "backslashes": (lambda: zip_of(DET | {"..\\x": b""}), "leads outside"),
    "link up": (lambda: tar_of(DET | {"det/x": Link("../../x")}), "leads outside"),
    "link in a zip": (lambda: zip_of(DET | {"x": Link("/etc/passwd")}), "leads outside"),
    "hard link": (lambda: tar_of(DET | {"det/x": Link("../x", is_hard=True)}), "leads outside"),
    "through a link": (lambda: tar_of(DET | {"det/top": Link(".."), "x": Link("det/top/..")}), "leads outside"),
    "behind a link": (lambda: tar_of(DET | {"x": Link("det"), "x/y": b""}), "behind a link"),
    "circle": (lambda: tar_of(DET | {"x": Link("x")}), "in a circle"),
    "encrypted": (encrypted, "is encrypted"),
    "cut": (lambda: tar_of(DET)[:3000], "cut short"),
    "many": (lambda: tar_of(DET | {f"n{n}": b"" for n in range(50)}), "more than 50 members"),
    "zip bomb": (lambda: zip_of(DET | {"zeros": bytes(9 << 20)}), "100 times its size"),
    "tar bomb": (lambda: tar_of({"zeros": bytes(9 << 20)} | DET, "gz"), "100 times its size"),
    "long header": (with_a_long_header, "more than 32 MB"),
}


@pytest.mark.parametrize("mode", ["convert", "audit"])
@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_is_unsafe_damaged_or_past_a_limit_is_refused(tmp_path, monkeypatch, mode, make, cause):
    monkeypatch.setattr(members, "MAX_MEMBERS", 50)
    monkeypatch.setattr(members, "ANY_RATIO_UP_TO", 1 << 20)
    write_files(tmp_path / "in", {"det.tar": make()})
    ran = run_steps(tmp_path, mode)
    (finding,) = ran.records["det.tar"].diagnostics
    assert (ran.summary.exit_status, finding.code, cause in finding.message) == (1, Code.ARCHIVED_MODEL, True), finding
    assert not any(tree(tmp_path / "out").values())


def test_one_refused_model_holds_the_archive_back_and_an_excluded_one_is_left_out(tmp_path):
    files = DET | model_files("bad") | {"bad/inference.json": stamped(OLD, 5)}
    converted(tmp_path, "a.zip", zip_of(DET))
    ran, written = converted(tmp_path, "a.zip", zip_of(files))
    assert ran.errors == {"a.zip/bad/inference.json": [Code.TOO_NEW], f"a.zip/{PROGRAM}": [Code.EXPORT_INCOMPLETE]}
    assert (members_of(written), ran.left_behind) == (expected(DET), {"refused": ["a.zip"]})
    assert Code.STALE_OUTPUT in codes(ran.records[f"a.zip/{PROGRAM}"].diagnostics)

    ran, written = converted(tmp_path / "new", "a.zip", zip_of(files), exclude=["*/bad"])
    assert (members_of(written), ran.summary.exit_status) == (expected(DET), 0)


def test_an_include_pattern_reaches_inside_and_takes_the_archive_whole(tmp_path):
    write_files(tmp_path / "in", {"a.tar": tar_of(DET | model_files("rec")), "b.tar": tar_of(model_files("rec"))})
    assert len(run_steps(tmp_path, include=[f"*/{PROGRAM}"]).records) == 2
    assert list(tree(tmp_path / "out")) == ["a.tar"]
    assert list(run_steps(tmp_path, "audit", include=[f"a.tar/{PROGRAM}"]).records) == [f"a.tar/{PROGRAM}"]


@pytest.mark.parametrize("kind", [".tar", ".zip"])
def test_a_translation_comes_after_its_original(tmp_path, kind):
    program, weights = case_file("conv2d"), case_file("conv2d", "inference.pdiparams")
    translation = pirlib.convert(program, to="3.3.1").data
    _, written = converted(tmp_path, f"a{kind}", archive_of({"./v1/__model__": program, "./v1/w": weights}, kind))
    assert [member[:2] for member in members_of(written)] == [
        ("./v1/__model__", program), ("./v1/inference.pdiparams", weights), ("./v1/inference.json", translation), ("./v1/w", weights),
    ]  # fmt: skip


def test_links_stay_links_where_they_still_hold(tmp_path):
    files = DET | {
        "latest": Link("det"),
        "blobs/1": OLD,
        "v2/inference.pdiparams": Link("det/inference.pdiparams", True),
    }
    files |= {"v2/inference.json": Link(f"../{PROGRAM}"), "v2/other.json": Link("../blobs/1")}
    ran, written = converted(tmp_path, "a.tar", tar_of(files), allow=["weights-missing"])
    assert {name: data for name, data, _ in members_of(written)} == files | {PROGRAM: NEW, "v2/other.json": NEW}
    assert ran.summary.statuses == {"converted": 3}


def test_names_in_another_encoding_keep_their_bytes(tmp_path):
    name = "模型".encode("gbk")
    _, written = converted(tmp_path, "a.zip", zip_of(model_files("MXMX")).replace(b"MXMX", name))
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        assert archive.read(name.decode("cp437") + "/inference.json") == NEW


def test_what_needs_no_change_is_copied_and_an_archive_inside_another_is_not_passed_over(tmp_path):
    files = {"data.zip": zip_of({"a.png": b"", "deep.zip": zip_of({"b": b""})}), "new.tgz": archive_of(model_files("m", "3.3.1/model_mlp"), ".tgz")}  # fmt: skip
    write_files(tmp_path / "in", files | {"both.zip": zip_of({"det.tar": tar_of(DET)})})
    ran = run_steps(tmp_path)
    assert ran.statuses == {"both.zip/det.tar": "blocked", "new.tgz/m/inference.json": "unchanged"}
    assert tree(tmp_path / "out") == files


@pytest.mark.parametrize("kind", [".tgz", ".zip"])
def test_memory_does_not_grow_with_the_archive(tmp_path, kind):
    write_files(tmp_path / "in", {f"a{kind}": archive_of(DET | {"large": bytes(64 << 20)}, kind)})
    run_steps(tmp_path, "audit")
    tracemalloc.start()
    statuses = run_steps(tmp_path).summary.statuses
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (statuses, peak < 24 << 20) == ({"converted": 1}, True)


def test_one_archive_may_get_a_name_of_its_own_kind(tmp_path):
    write_files(tmp_path, {"det.tar": tar_of(DET), "notes.txt": b""})
    run_steps(tmp_path, input=tmp_path / "det.tar", output=tmp_path / "det-3.3.tar")
    assert members_of((tmp_path / "det-3.3.tar").read_bytes()) == expected(DET)
    with pytest.raises(ConfigError, match=r"ends in \.tar"):
        run_steps(tmp_path, input=tmp_path / "det.tar", output=tmp_path / "det.zip")


def test_inspect_and_diff_take_an_archive_or_a_place_in_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, DET | {"one.tgz": archive_of(DET, ".tgz"), "two.zip": zip_of(DET | model_files("rec"))})
    printed = []
    for place in ("det", "one.tgz", "two.zip/det", f"two.zip/{PROGRAM}"):
        assert main(["inspect", place]) == 0
        printed.append(capsys.readouterr().out)
    assert (len(set(printed)), "inference.pdiparams matches" in printed[0]) == (1, True)
    assert (main(["diff", "one.tgz", "two.zip/rec"]), main(["inspect", "two.zip"])) == (0, 2)
    assert "two.zip/det/inference.json and two.zip/rec/inference.json; name one" in capsys.readouterr().err


def test_a_tar_without_a_mark_is_one_too(tmp_path):
    header = bytearray(tar_of(DET)[:512])
    header[257:265], header[148:156] = bytes(8), b" " * 8
    header[148:155] = b"%06o\0" % sum(header)
    assert members_of(converted(tmp_path, "v7.tar", bytes(header) + tar_of(DET)[512:])[1]) == expected(DET)
