# pirfleet run examples/dataflow.yaml
mode: convert
input: gs://fleet/models
output: gs://fleet/next
target: "3.3.1"
report: gs://fleet/reports/{date}
beam:
  runner: DataflowRunner
  project: demo-project
  region: us-central1
  temp_location: gs://fleet/tmp
