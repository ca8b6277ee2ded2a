"""pirfleet's transforms inside a pipeline of your own. Usage: python own_pipeline.py MODELS OUTPUT

Converts the models that older releases saved, and lists those that were not written.
"""

import sys

import apache_beam as beam

from pipelines.transforms import ConvertModels, FindModels, WriteReport


def main(models: str, output: str) -> None:
    # Beam's DirectRunner would try to download Prism; this one is embedded.
    with beam.Pipeline("FnApiRunner") as pipeline:
        records = (
            pipeline
            | FindModels(models)
            | beam.Filter(lambda model: model.file_version != 4)
            | ConvertModels(f"{output}/models", to="3.3.1")
        )
        _ = records | WriteReport(f"{output}/report")
        _ = (
            records
            | beam.Filter(lambda record: record.output_sha256 is None)
            | beam.Map(lambda record: f"{record.path}\t{record.diagnostics[0].code}")
            | beam.io.WriteToText(f"{output}/left-behind.tsv", shard_name_template="")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
