"""Pack the running pirfleet into a wheel for remote workers.

An installed package has no setup.py to build from, and workers must run exactly the submitter's code and data.
"""

from __future__ import annotations

import base64
import hashlib
import importlib
import importlib.metadata
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from pipelines.version import PACKAGES

_DISTRIBUTION = "pirfleet"
_CLIENTS = {"gs": "google-cloud-storage>=3", "s3": "boto3"}


def is_our_package(path: str) -> bool:
    return re.match(rf"{_DISTRIBUTION}-\d", Path(path).name) is not None


def build_wheel(folder: str, schemes: Collection[str] = ()) -> str:
    """Write the wheel into `folder` and return its path. It requires the clients of the stores in `schemes`."""
    distribution = importlib.metadata.distribution(_DISTRIBUTION)
    name = f"{_DISTRIBUTION}-{distribution.version}"
    files = {
        path.relative_to(root.parent).as_posix(): path.read_bytes()
        for root in (Path(importlib.import_module(package).__path__[0]) for package in PACKAGES)
        for path in sorted(root.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    metadata = [("Metadata-Version", "2.1"), ("Name", _DISTRIBUTION), ("Version", distribution.version)]
    metadata += [("Requires-Dist", required) for required in distribution.requires or () if "extra ==" not in required]
    metadata += [("Requires-Dist", client) for scheme, client in _CLIENTS.items() if scheme in schemes]
    files[f"{name}.dist-info/METADATA"] = "".join(f"{key}: {value}\n" for key, value in metadata).encode()
    files[f"{name}.dist-info/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: pirfleet\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = f"{name}.dist-info/RECORD"
    listing = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[record] = "".join([*listing, f"{record},,\n"]).encode()

    wheel = Path(folder, f"{name}-py3-none-any.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return str(wheel)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
