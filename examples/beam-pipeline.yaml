# pirfleet as a Beam YAML provider; needs the `yaml` extra.
#   python -m apache_beam.yaml.main --yaml_pipeline_file=examples/beam-pipeline.yaml --runner=FnApiRunner \
#     --jinja_variables='{"models": "tests/corpus/3.0.0", "out": "out/yaml"}'
pipeline:
  type: chain
  transforms:
    - type: ReadAndConvertModels
      config:
        input: "{{ models }}"
        output: "{{ out }}/models"
        report: "{{ out }}/report"
        to: "3.3.1"
    - type: Filter
      config: {language: python, keep: not exact}
    - type: WriteToJson
      config: {path: "{{ out }}/not-exact.json"}
providers:
  - type: python
    config: {}
    transforms:
      ReadAndConvertModels: pipelines.yaml_provider.read_and_convert
      ReadAndAuditModels: pipelines.yaml_provider.read_and_audit
