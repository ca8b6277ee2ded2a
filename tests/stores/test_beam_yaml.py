"""The example of the Beam YAML provider. It lives here because it needs one of Beam's extras too."""

import json
import subprocess
import sys

import pipelines
from tests.support import ROOT, place_model


def run_pipeline(text, home):
    (home / "pipeline.yaml").write_text(text)
    variables = json.dumps({"models": "in", "out": "out"})
    arguments = ["--yaml_pipeline_file=pipeline.yaml", f"--jinja_variables={variables}", "--runner=FnApiRunner"]
    subprocess.run([sys.executable, "-m", "apache_beam.yaml.main", *arguments], cwd=home, check=True)
    rows = [
        json.loads(line) for path in (home / "out").glob("not-exact.json*") for line in path.read_text().splitlines()
    ]
    return rows, {record.status for record in pipelines.read_records(home / "out" / "report")}


def test_the_provider_converts_and_audits(tmp_path):
    place_model(tmp_path / "in" / "a")
    place_model(tmp_path / "in" / "b", "3.0.0/cast_float16")
    example = (ROOT / "examples" / "beam-pipeline.yaml").read_text()
    row = {
        "path": "b/inference.json",
        "exact": False,
        "file_version": 1,
        "codes": ["results-differ"],
        "result": "not_exact",
    }
    audit = example.replace("type: ReadAndConvert", "type: ReadAndAudit").replace('output: "{{ out }}/models"', "")

    refused = row | {"status": "blocked", "codes": ["not-exact", "results-differ"]}
    assert run_pipeline(example, tmp_path) == ([refused], {"converted", "blocked"})
    assert (tmp_path / "out" / "models" / "a" / "inference.pdiparams").exists()
    assert run_pipeline(audit, tmp_path) == ([row | {"status": "audited"}], {"audited"})
