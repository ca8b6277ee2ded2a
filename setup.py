"""Packaging. Beam's `--setup_file` needs this file; tool settings are in pyproject.toml."""

import runpy
from pathlib import Path

from setuptools import find_packages, setup

# The embedded runner is not a stable interface, so CI runs the lowest and the newest.
BEAM = "apache-beam{}>=2.78,<3"

setup(
    name="pirfleet",
    version=runpy.run_path(str(Path(__file__).with_name("pipelines") / "version.py"))["VERSION"],
    description="Upgrade, downgrade, verify and audit fleets of saved PaddlePaddle PIR models, without Paddle",
    long_description=Path(__file__).with_name("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=find_packages(include=["patches", "pirlib*", "pipelines*"]),
    package_data={
        "patches": ["*.yaml", "*.txt", "errors/*", "signatures/*", "legacy/*", "targets/*"],
        "pirlib": ["py.typed"],
        "pipelines": ["py.typed"],
        "pipelines.report": ["*.avsc"],
        "pipelines.report.render": ["templates/*"],
    },
    install_requires=[
        BEAM.format(""),
        "fastavro>=1.9",
        "jinja2>=3.1",
        "msgspec>=0.20",
        "numpy>=1.26",
        "protobuf>=5",
        "pyyaml>=6",
        "rich>=13.7",
    ],
    extras_require={
        "gcp": [BEAM.format("[gcp]"), "google-cloud-storage>=3"],
        "aws": [BEAM.format("[aws]")],
        "yaml": [BEAM.format("[yaml]")],
        "test": ["hypothesis", "pytest", "pytest-xdist"],
        "dev": [
            "build",
            "gcp-storage-emulator",
            "import-linter",
            "moto[server]",
            "mypy",
            "playwright",
            "ruff",
            "types-protobuf",
            "types-PyYAML",
        ],
    },
    entry_points={"console_scripts": ["pirfleet = pipelines.cli:main"]},
)
