"""Cloud Storage and S3, through the clients under Beam's `FileSystems`.

`FileSystems` itself reads names as patterns (deleting `v[1].json` removes `v1.json`), inflates `.gz` files,
returns some errors in place of raising them, and connects anew for each call. The clients do none of that.
"""

from __future__ import annotations

import errno
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

from pipelines.storage import paths
from pipelines.storage.store import Folder
from pirlib import ConfigError

_READ_BUFFER = 256 << 10
"""Small, because the weights check seeks from header to header."""
_CLIENT_PACKAGES = ("apache_beam", "boto3", "botocore", "google", "requests", "urllib3", "s3transfer")
_ERRNO_BY_STATUS = {400: errno.EINVAL, 401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT}


class BucketStore:
    def __init__(self, scheme: str, options: Mapping[str, Any]) -> None:
        self._scheme, self._options = scheme, dict(options)
        self._per_thread = threading.local()

    def walk(self, root: str, enter: Callable[[str, str], bool]) -> Iterator[Folder]:
        @cache
        def is_entered(folder: str) -> bool:
            return not folder or (is_entered(paths.split(folder)[0]) and enter(folder, paths.join(root, folder)))

        folders = defaultdict(list)
        for relative in self._below(root):
            folder, name = paths.split(relative)
            if is_entered(folder):
                folders[folder].append(name)
        return (Folder(folder, tuple(sorted(names))) for folder, names in sorted(folders.items()))

    def files(self, folder: str) -> list[str]:
        return sorted(relative for relative in self._below(folder) if "/" not in relative)

    def size(self, path: str) -> int | None:
        with self._client(path) as client:
            return int(client.size(path)) if path.count("/") > 2 and client.exists(path) else None

    def checksum(self, path: str) -> str | None:
        with self._client(path) as client:
            return str(client.checksum(path) or "") or None

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with self._client(path) as client, client.open(path, "rb", read_buffer_size=_READ_BUFFER) as stream:
            yield stream

    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        with self._client(path) as client, client.open(path, "wb") as stream:
            yield stream

    def create_empty(self, path: str) -> None:
        with self._client(path) as client:
            if self._scheme == "s3":  # Beam's writer always uploads in parts, and S3 refuses an upload of none.
                bucket, _, key = path.removeprefix("s3://").partition("/")
                client.client.client.put_object(Bucket=bucket, Key=key)
            else:
                client.open(path, "wb").close()

    def copy(self, source: str, path: str) -> bool:
        with self._client(source) as client:
            client.copy(source, path)
        return True

    def move(self, source: str, path: str) -> None:
        self.copy(source, path)
        self.remove(source)

    def remove(self, path: str) -> None:
        with self._client(path) as client:
            client.delete(path)

    def prune(self, folder: str) -> None:
        """A bucket has no folders to remove."""

    def _below(self, root: str) -> list[str]:
        with self._client(root) as client:
            keys = [key.removeprefix(root + "/") for key, _ in client.list_files(root + "/")]
        # Consoles make empty objects to stand for folders. A `..` would lead out of a local output.
        return [key for key in keys if {"", ".", ".."}.isdisjoint(key.split("/"))]

    @contextmanager
    def _client(self, path: str) -> Iterator[Any]:
        """Lend this thread's client, and turn its many kinds of error into `OSError`."""
        try:
            if not hasattr(self._per_thread, "client"):
                self._per_thread.client = self._connect()
            yield self._per_thread.client
        except Exception as error:
            if not type(error).__module__.startswith(_CLIENT_PACKAGES):
                raise
            status = getattr(error, "code", None) or getattr(getattr(error, "response", None), "status_code", None)
            reason = getattr(error, "message", None) or str(error)
            raise OSError(_ERRNO_BY_STATUS.get(status or 0, errno.EIO), reason, path) from error

    def _connect(self) -> Any:
        from apache_beam.options.pipeline_options import PipelineOptions

        options = PipelineOptions([], **self._options)
        try:
            if self._scheme == "s3":
                from apache_beam.io.aws import s3io

                if not s3io.BOTO3_INSTALLED:
                    raise ImportError("boto3")
                return s3io.S3IO(options=options)
            from apache_beam.io.gcp import gcsio
        except ImportError as error:
            extra = "aws" if self._scheme == "s3" else "gcp"
            raise ConfigError(f"{self._scheme}:// paths need an extra: pip install '.[{extra}]' in a clone") from error
        # An emulator takes no credentials, and looking for some would probe the metadata server.
        anonymous = "STORAGE_EMULATOR_HOST" in os.environ
        client = gcsio.create_storage_client(options, use_credentials=False) if anonymous else None
        return gcsio.GcsIO(client, options)
