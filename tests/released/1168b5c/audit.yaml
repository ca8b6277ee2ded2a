mode: audit
input: models
target: ["2.6.2", "3.0.0", "3.3.1", openvino]
runtime: predictor
report: reports/audit
baseline: audit-report
workers: 1
