"""The report folder: Avro records, a summary, and pages for people and for CI."""
