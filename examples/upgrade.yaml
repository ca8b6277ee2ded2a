# pirfleet run examples/upgrade.yaml
# Relative paths are read from this file's folder.
mode: convert
input: ../tests/corpus/3.0.0
include: ["model_*"]
output: ../out/upgraded
target: "3.3.1"
patches: patches
report: ../out/reports/{date}
