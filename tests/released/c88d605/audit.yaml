mode: audit
input: models
target: ["3.0.0", paddle2onnx-2.1, "3.3.1"]
report: reports/audit
baseline: audit-report
include: ["*"]
exclude: [scratch]
include_hidden: false
fail_on: warning
waivers:
  - code: missing-operator
    path: "antialias/**"
    reason: Served on 3.3.1 only.
    expires: 2099-12-31
max_program_mb: 64
workers: 1
beam: {runner: DirectRunner}
