from datetime import date

import pytest

from pipelines import Job, Waiver, load_job
from pipelines.cli.arguments import parse
from pipelines.cli.jobs import job_from_flags
from pirlib import ConfigError

CONVERT = "mode: convert\ninput: in\noutput: out\n"


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "job.yaml").write_bytes(text.encode(encoding))
    return load_job(tmp_path / "job.yaml")


def test_flags_and_a_file_build_the_same_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = (
        "convert in out --to 3.2 --from 3.0.0 --report r --exact --dry-run --patches p --verify-with python --baseline b"
        " --fail-on warning --include a/** --exclude x --exclude y --include-hidden --max-program-mb 8 --workers 3"
        " --runtime executor --only-needed --models list.txt --prove --paddle 3.2=python --paddle 2.6=/v/python"
        " -- --runner=FlinkRunner --no_auth --experiments=a --experiments=b"
    )
    text = CONVERT + (
        "target: 3.2\nsource: 3.0.0\nreport: r\nexact: true\ndry_run: yes\npatches: p\nverify_with: python\nbaseline: b\n"
        "fail_on: warning\ninclude: a/**\nexclude: [x, y]\ninclude_hidden: true\nmax_program_mb: 8\nworkers: 3\n"
        "runtime: executor\nonly_needed: true\nmodels: list.txt\nprove: true\npaddle: {3.2: python, 2.6.2: /v/python}\n"
        "beam: {runner: FlinkRunner, no_auth: true, streaming: false, experiments: [a, b]}\n"
    )
    assert loaded(tmp_path, text) == job_from_flags(parse(flags.split()))
    assert loaded(tmp_path, CONVERT) == job_from_flags(parse(["convert", "in", "out"]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_paths_are_read_from_the_files_folder_however_it_was_saved(tmp_path, encoding):
    job = loaded(tmp_path, "mode: audit\r\ninput: gs://fleet/models/\r\nreport: 报告\r\n", encoding)
    assert (job.input, job.report) == ("gs://fleet/models", str(tmp_path / "报告"))


@pytest.mark.parametrize("paddle", ["{3.3: v/python}", "[3.3.1=v/python]", "3.3.1 = v/python"])
def test_an_interpreter_is_found_from_the_files_folder_however_it_is_written(tmp_path, paddle):
    assert loaded(tmp_path, f"{CONVERT}prove: true\npaddle: {paddle}").paddle == (f"3.3.1={tmp_path}/v/python",)


def test_dates_are_filled_in():
    job = Job(mode="audit", input="/in", report="s3://b/{date}", baseline="s3://b/{yesterday}", today=date(2027, 3, 1))
    assert (job.report, job.baseline) == ("s3://b/2027-03-01", "s3://b/2027-02-28")


def test_waivers_are_read(tmp_path):
    job = loaded(tmp_path, CONVERT + "waivers: [{code: too-new, reason: soon, expires: 2027-01-31}]")
    assert job.waivers == (Waiver(code="too-new", reason="soon", expires=date(2027, 1, 31)),)


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        (CONVERT + "targte: 3.3.1", 4, "unknown key 'targte'; did you mean 'target'"),
        (CONVERT + "input: other", 4, "the key 'input' is repeated"),
        (CONVERT + "target: 3.10", 4, "unknown release '3.10'"),
        (CONVERT + "runtime: jit", 4, "unknown runtime 'jit'"),
        (CONVERT + "exact: maybe", 4, "expected true or false"),
        (CONVERT + "report: ftp://host/x", 4, "name a local path, gs://"),
        (CONVERT + "prove: true\npaddle: /v/python", 5, "names no release; write RELEASE=PYTHON"),
        (CONVERT + "prove: true\npaddle: {2.9: python}", 5, "unknown release '2.9'"),
        (CONVERT + "target: 3.9\npaddle: {3.9: python}", 5, "has no Paddle"),
        (CONVERT + "prove: true\npaddle: [3.3=a, 3.3.1=b]", 5, "two interpreters are named for 3.3.1"),
        (CONVERT + "paddle: {3.3.1: python}", 3, "add --prove"),
        (CONVERT + "beam: [a]", 4, "expected a mapping"),
        (CONVERT + "waivers:\n  - {code: too-new, reason: r}", 5, "the key 'expires' is missing"),
        (CONVERT + "waivers:\n  - {code: too-old, reason: r, expires: 2027-01-31}", 5, "unknown code 'too-old'"),
        (CONVERT + "waivers:\n  - {code: too-new, reason: r, expires: 31/01/2027}", 5, "expected a date"),
        (CONVERT + "waivers:\n  - {code: too-new, reason: '', expires: 2027-01-31}", 5, "needs a reason"),
        ("mode: convert\ninput: in\noutput: in/next", 3, "overlaps the input"),
        ("mode: audit\ninput: in\noutput: out", 3, "an audit writes no models"),
        ("mode: convert\ninput: in", 1, "needs an output"),
        ("mode: upgrade\ninput: in", 1, "use one of: convert, audit"),
        ("", 1, "the key 'mode' is missing"),
    ],
)
def test_a_mistake_is_reported_with_file_and_line(tmp_path, text, line, complaint):
    with pytest.raises(ConfigError, match=rf"job\.yaml:{line}: .*{complaint}"):
        loaded(tmp_path, text)
