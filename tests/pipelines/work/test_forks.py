"""A team with a Paddle of its own: a catalog for its fork, and patches that are held against the fleet."""

import pickle
import shutil
import subprocess
import sys

import pytest

import pirlib
from pipelines import Job
from pipelines.cli import main
from pipelines.jobs.job_file import load_job
from pirlib import AttrKind, ConfigError
from pirlib.authoring.extraction import Wheel, store
from pirlib.targets.releases import SHIPPED, shipped_releases
from tests.jobs import run, run_steps, summary_in, write_files
from tests.support import DATA, codes, edited, find, operator_names, place_model, saved

FORK = "3.3.1+acme"
CNN = "3.3.1/model_cnn"
DECISIONS = {
    '{action: undecided, reason: "insert_input 1': "{action: insert_input, object: 1}",
    '{action: undecided, reason: "a new operator': '{action: add_op, reason: "only our chip has it"}',
}


def wheel_of(name):
    """The fork retypes an attribute of `conv2d`, gives `relu` an operand, and has a new operator."""
    base = shipped_releases().named(name.partition("+")[0])
    convolution = str(base.signatures["pd_op.conv2d"]).replace("groups: i32", "groups: i64")
    lines = [
        f"pd_op.conv2d {convolution}",
        "pd_op.relu (x: tensor, floor: tensor?) {} (out: tensor) cpu: f32 f64",
        "pd_op.acme_gate (x: tensor, floor: tensor?) {} (out: tensor) cpu: f32",
    ]
    return Wheel(name, base.file_version, base.signatures.updated("\n".join(lines)))


def describe_fork(name, folder, capsys):
    store(wheel_of(name), folder)
    assert main(["patch", "draft", name.partition("+")[0], name, "--catalog", str(folder)]) == 0
    lines = capsys.readouterr().out.splitlines()
    settled = [next((f"      - {new}" for old, new in DECISIONS.items() if old in line), line) for line in lines]
    (folder / f"{name}.yaml").write_text("\n".join(settled))
    return folder


@pytest.fixture
def catalog(tmp_path, capsys):
    return describe_fork(FORK, tmp_path / "catalog", capsys)


def test_a_model_goes_to_a_fork_and_back(catalog, tmp_path):
    assert main(["patch", "check", "--catalog", str(catalog)]) == 0
    place_model(tmp_path / "in", CNN)

    there = run(tmp_path, target=FORK, catalog=catalog, workers=2)
    back = run_steps(
        tmp_path, input=tmp_path / "out", output=tmp_path / "back", target="3.3", catalog=catalog, runtime="executor"
    )

    forked = pirlib.loads((tmp_path / "out/inference.json").read_bytes())
    assert find(forked, "pd_op.conv2d").attributes["groups"].kind is AttrKind.I64
    assert [operand.id for operand in find(forked, "pd_op.relu").operands][1:] == [0]
    assert [(r.status, r.target, r.exact) for r in there.records.values()] == [("converted", FORK, True)]
    assert [(r.source_releases, r.target) for r in back.records.values()] == [([FORK], "3.3.1")]
    assert (tmp_path / "back/inference.json").read_bytes() == saved(CNN)


def test_the_forks_new_operator_runs_there_and_nowhere_else(catalog):
    program = pirlib.loads(pirlib.convert(saved(CNN), to=FORK, catalog=catalog).data)
    find(program, "pd_op.relu").name = "pd_op.acme_gate"
    data = pirlib.dumps(program)

    audit = pirlib.audit(data, to=["3.3.1", FORK], catalog=catalog)
    refusal = pirlib.convert(data, to="3.3.1", catalog=catalog).diagnostics[0]

    assert {cell.target: cell.verdict for cell in audit.matrix} == {"3.3.1": "blocked", FORK: "as_is"}
    assert ("only our chip has it" in refusal.message, f"it can reach is {FORK}. " in refusal.remedy) == (True, True)


def test_a_fork_is_listed_among_the_releases(catalog, capsys):
    assert main(["releases", "--catalog", str(catalog)]) == 0
    assert FORK in capsys.readouterr().out


def test_a_fork_is_not_stored_among_the_shipped_releases(monkeypatch, capsys):
    monkeypatch.setattr(
        "pipelines.cli.authoring._ask", lambda *_: {"release": FORK, "file_version": 4, "signatures": {}}
    )
    assert main(["patch", "signatures", "python"]) == 2
    assert "--catalog DIR" in capsys.readouterr().err


def test_a_fork_has_the_faults_of_its_base(catalog):
    original = saved("3.0.0/interp_nearest_scale")
    for_fork, for_base = (pirlib.convert(original, to=to, catalog=catalog).data for to in (FORK, "3.3.1"))
    assert "pd_op.cast" in operator_names(for_fork)
    assert operator_names(for_fork) == operator_names(for_base)


def test_a_cure_is_written_in_the_forks_form(tmp_path):
    base = shipped_releases().named("3.3.1").signatures
    store(
        Wheel(FORK, 4, base.updated("pd_op.cast (x: tensor) {dtype: dtype, fast: bool} (out: tensor) cpu: f32 f64")),
        tmp_path,
    )
    action = "{action: add_attr, object: fast, type: pir::BoolAttribute, data: false}"
    (tmp_path / f"{FORK}.yaml").write_text(f"op_patches: [{{op_name: pd_op.cast, actions: [{action}]}}]")

    padding = DATA / "hazards" / "kernel-fails" / "fails-pad" / "inference.json"
    cured = pirlib.convert(padding.read_bytes(), to=FORK, catalog=tmp_path)

    assert find(pirlib.loads(cured.data), "pd_op.cast").attributes["fast"].value is False
    assert pirlib.convert(cured.data, to=FORK, catalog=tmp_path).status == "unchanged"


def test_a_fork_that_only_means_something_else_needs_the_users_word(tmp_path):
    store(Wheel(FORK, 4, shipped_releases().named("3.3.1").signatures), tmp_path)
    action = "{action: modify_attr, object: padding_algorithm, type: pir::StrAttribute, data: GIVEN}"
    (tmp_path / f"{FORK}.yaml").write_text(f"op_patches: [{{op_name: pd_op.conv2d, actions: [{action}]}}]")

    unsaid, said = (pirlib.convert(saved(CNN), to=FORK, catalog=tmp_path, source=s) for s in (None, "3.3.1"))

    assert (unsaid.status, codes(unsaid.diagnostics)) == ("blocked", ["ambiguous-source"])
    assert find(pirlib.loads(said.data), "pd_op.conv2d").attributes["padding_algorithm"].value == "GIVEN"


def test_a_patch_that_lacks_a_step_is_blamed_on_the_catalog(catalog):
    (catalog / f"{FORK}.yaml").write_text("op_patches: []")
    outcomes = (
        pirlib.convert(saved(CNN), to=FORK, catalog=catalog),
        pirlib.audit(saved(CNN), to=[FORK], catalog=catalog),
    )
    for outcome in outcomes:
        assert {"patch check --catalog" in d.remedy for d in outcome.diagnostics if d.severity == "error"} == {True}


def test_a_fork_of_an_older_release_is_off_the_way_between_others(tmp_path, capsys):
    catalog = describe_fork("3.2.2+acme", tmp_path / "catalog", capsys)
    old = saved("3.0.0/model_cnn")
    assert pirlib.convert(old, to="3.3.1", catalog=catalog) == pirlib.convert(old, to="3.3.1")

    forked = pirlib.convert(saved(CNN), to="3.2.2+acme", catalog=catalog)
    assert (forked.status, pirlib.loads(forked.data).version) == ("converted", 3)
    stock = pirlib.convert(saved(CNN), to="3.2.2")
    assert len({pirlib.convert(each.data, to="3.3.1", catalog=catalog).data for each in (forked, stock)}) == 1


def test_a_catalog_reaches_a_worker_that_lacks_the_folder(catalog):
    sent = pickle.dumps(Job(mode="audit", input="in", catalog=catalog, target=FORK))
    shutil.rmtree(catalog)
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer).targets[0].release.signatures['pd_op.relu'])"
    done = subprocess.run([sys.executable, "-c", worker], input=sent, capture_output=True, check=True)
    assert b"floor: tensor?" in done.stdout


def test_a_job_file_names_the_fork_of_its_catalog(catalog, tmp_path):
    text = f"mode: audit\ninput: in\ntarget: {FORK}\nsource: {FORK}\n"
    write_files(tmp_path, {"job.yaml": f"{text}catalog: catalog\n".encode(), "without.yaml": text.encode()})
    assert [target.name for target in load_job(tmp_path / "job.yaml").targets] == [FORK]
    with pytest.raises(ConfigError, match=r"without\.yaml:3: unknown release .* also give its --catalog"):
        load_job(tmp_path / "without.yaml")


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("releases.yaml", None, "has no releases.yaml"),
        ("releases.yaml", "releases: [{name: 9.9+acme, file_version: 4}]", "name a fork after its base"),
        (f"{FORK}.yaml", None, f"pirfleet patch draft 3.3.1 {FORK}"),
        (f"signatures/{FORK}.txt", None, "pirfleet patch signatures"),
        (f"signatures/{FORK}.txt", "pd_op.relu (x: tensor) {} (out: tensor) cpu: float32", f"{FORK}.txt: unreadable"),
        (f"signatures/{FORK}.txt", "pd_op.relu x", f"{FORK}.txt: unreadable"),
        ("signatures/defaults.json", "{", "defaults.json: Expecting"),
        ("signatures/defaults.json", "[1]", "defaults.json: Expected `object`"),
        ("3.1.0.yaml", "op_patches: []", "outdated copies"),
    ],
)
def test_a_mistake_in_a_catalog_is_named_before_any_work(catalog, name, text, complaint, capsys):
    (catalog / name).write_text(text) if text else (catalog / name).unlink()
    assert main(["audit", "in", "--catalog", str(catalog)]) == 2
    assert complaint in capsys.readouterr().err


def test_a_whole_copy_of_the_shipped_folder_is_a_catalog_too(tmp_path, capsys):
    catalog = describe_fork(FORK, shutil.copytree(SHIPPED, tmp_path / "copy"), capsys)
    assert pirlib.convert(saved(CNN), to=FORK, catalog=catalog).status == "converted"


PATCHES = {
    "patches/2.yaml": b"""op_patches:
  - op_name: [pd_op.relu, pd_op.rleu]
    actions:
      - {action: add_attr, object: fast, type: pir::BoolAttribute, data: false}
  - op_name: pd_op.conv2d
    actions:
      - {action: modify_attr, object: gruops, type: pir::Int32Attribute, data: 1}
      - {action: delete_attr, object: gruops}
      - {action: modify_attr_name, object: gruops, data: group_count}
""",
    "patches/9.yaml": b"op_patches: [{op_name: pd_op.relu, actions: [{action: delete_attr, object: fast}]}]",
}


@pytest.mark.parametrize(("mode", "runner"), [("convert", run), ("audit", run_steps)])
def test_entries_and_files_that_match_no_model_are_reported(tmp_path, mode, runner):
    place_model(tmp_path / "in")
    write_files(tmp_path, PATCHES)

    ran = runner(tmp_path, mode, patches=tmp_path / "patches")

    idle = [
        "9.yaml",
        "2.yaml:4 pd_op.rleu",
        *(f"2.yaml:{line} pd_op.conv2d" for line in (7, 8, 9)),
        "9.yaml:1 pd_op.relu",
    ]
    assert summary_in(tmp_path / "report")["unmatched_patches"] == idle
    assert ran.records["inference.json"].patch_entries == ["2.yaml:4 pd_op.relu"]
    assert any("pd_op.rleu" in note for note in ran.summary.notes())


@pytest.mark.parametrize(
    ("action", "verdict"),
    [
        ("{action: add_attr, object: groups, type: pir::Int32Attribute, data: 1}", "convertible"),
        ("{action: add_attr, object: groups, type: pir::StrAttribute, data: one}", None),
    ],
)
def test_an_audit_with_patches_foretells_the_conversion(tmp_path, action, verdict):
    data = edited("3.0.0/model_cnn", "pd_op.conv2d", lambda op: op.attributes.pop("groups"))
    (tmp_path / "2.yaml").write_text(f"op_patches: [{{op_name: pd_op.conv2d, actions: [{action}]}}]")

    audit = pirlib.audit(data, to=["3.0.0", "3.3.1"], patches=tmp_path)
    conversion = pirlib.convert(data, to="3.3.1", patches=tmp_path)

    assert [cell.verdict for cell in audit.matrix] == ["blocked", verdict or "blocked"]
    assert (conversion.status, audit.status) == (("converted", "audited") if verdict else ("invalid", "invalid"))
    assert "missing-attribute" in codes(audit.diagnostics)
    assert [d for d in audit.diagnostics if d.severity == "error" and "pirfleet convert" in d.remedy] == []
