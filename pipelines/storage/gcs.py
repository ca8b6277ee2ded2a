"""Cloud Storage, through Google's client. Beam's wrapper copies in one request, which large objects outlast."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

import google.auth
from google.api_core.exceptions import GoogleAPIError
from google.auth import impersonated_credentials
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError
from google.cloud.storage import Client
from google.cloud.storage.exceptions import DataCorruption, InvalidResponse
from google.cloud.storage.retry import DEFAULT_RETRY
from requests import RequestException
from urllib3.exceptions import HTTPError

from pipelines.storage.buckets import ERRNO_BY_STATUS, BucketStore, Range, bucket_and_key, content_type
from pipelines.storage.store import Entry, File, Kind

# The client's retries cover one request of a long transfer; `with_retries` goes round them.
_RETRY = DEFAULT_RETRY.with_timeout(2)
_SCOPES = ("https://www.googleapis.com/auth/cloud-platform",)
_UPLOAD_CHUNK = 16 << 20


class GcsStore(BucketStore):
    def __init__(self, options: Mapping[str, Any]) -> None:
        with _as_os_error("gs://"):
            credentials = _credentials(options)
            settings = {"universe_domain": credentials.universe_domain}
            self._client = Client(options.get("project"), credentials, client_options=settings)

    def _list(self, prefix: str, *, recursive: bool) -> Iterator[Entry]:
        bucket, key = bucket_and_key(prefix)
        with _as_os_error(prefix):
            listing = self._client.list_blobs(bucket, prefix=key, delimiter=None if recursive else "/", retry=_RETRY)
            for blob in listing:
                yield Entry(
                    blob.name, Kind.FILE, blob.size, blob.updated.timestamp(), blob.generation, blob.crc32c or ""
                )
            for folder in listing.prefixes:
                yield Entry(folder.removesuffix("/"), Kind.FOLDER)

    def _fetch(self, path: str, start: int, end: int) -> Range:
        with _as_os_error(path):
            blob = self._blob(path)
            data = blob.download_as_bytes(start=start, end=end - 1, raw_download=True, checksum=None, retry=_RETRY)
            return Range(data, blob.content_encoding)

    def write(self, path: str, stream: IO[bytes], mode: int | None = None) -> None:
        size = stream.seek(0, os.SEEK_END)
        with _as_os_error(path):
            blob = self._blob(path)
            blob.chunk_size = _UPLOAD_CHUNK
            blob.upload_from_file(stream, rewind=True, size=size, content_type=content_type(path), retry=_RETRY)

    def copy(self, source: File, path: str, mode: int | None = None) -> None:
        self._rewrite(source.path, path)

    def vouches_for(self, copy: File, source: File) -> bool:
        return bool(copy.entry.checksum) and copy.entry.checksum == source.entry.checksum

    def move(self, source: str, path: str) -> None:
        self._rewrite(source, path)
        self.remove(source)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError), _as_os_error(path):
            self._blob(path).delete(retry=_RETRY)

    def _rewrite(self, source: str, path: str) -> None:
        """Across locations or storage classes, the service copies a piece for each request."""
        with _as_os_error(path):
            original, copy = self._blob(source), self._blob(path)
            token, _, _ = copy.rewrite(original, retry=_RETRY)
            while token:
                token, _, _ = copy.rewrite(original, token, retry=_RETRY)

    def _blob(self, path: str) -> Any:
        bucket, key = bucket_and_key(path)
        return self._client.bucket(bucket).blob(key)


def _credentials(options: Mapping[str, Any]) -> Any:
    # An emulator takes no credentials, and looking for some would probe the metadata server.
    if "STORAGE_EMULATOR_HOST" in os.environ:
        return AnonymousCredentials()
    scopes = options.get("gcp_oauth_scopes") or _SCOPES
    try:
        credentials, _ = google.auth.default(scopes)
    except DefaultCredentialsError:  # A public bucket needs none.
        return AnonymousCredentials()
    if chain := options.get("impersonate_service_account"):
        *delegates, account = chain.split(",")
        return impersonated_credentials.Credentials(credentials, account, scopes, delegates)
    return credentials


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    try:
        yield
    except GoogleAPIError as error:
        status = getattr(error, "code", None) or 0
        raise OSError(ERRNO_BY_STATUS.get(status, errno.EIO), str(error), path) from error
    except UnicodeEncodeError as error:
        raise OSError(errno.EINVAL, "a key must be UTF-8", path) from error
    except (GoogleAuthError, RequestException, HTTPError, InvalidResponse, DataCorruption) as error:
        raise OSError(errno.EIO, str(error), path) from error
