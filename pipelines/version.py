"""The version of pirfleet. setup.py reads it from here, since reading it from the package's metadata is slow."""

VERSION = "0.2.0"
PACKAGES = ("patches", "pirlib", "pipelines")
