# pirfleet run examples/nightly-audit.yaml
mode: audit
input: ../tests/corpus/3.3.1
include: [model_mlp, "round_*", new_interp_antialias]
target: ["3.2", "3.3.1"]
runtime: predictor
report: ../out/audits/{date}
baseline: ../out/audits/{latest}
fail_on: error
waivers:
  - code: missing-operator
    path: new_interp_antialias
    reason: This model is served on 3.3.1 only.
    expires: 2030-12-31
