"""Cloud Storage, through Google's client. Beam's wrapper copies in one request, which large objects outlast."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

import google.auth
from google.api_core.exceptions import GoogleAPIError
from google.api_core.retry import Retry
from google.auth import impersonated_credentials
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError, InvalidOperation
from google.cloud.storage import Client
from google.cloud.storage.exceptions import DataCorruption, InvalidResponse
from requests import RequestException
from urllib3.exceptions import HTTPError

from pipelines.storage import paths
from pipelines.storage.buckets import (
    ERRNO_BY_STATUS,
    LASTING_STATUSES,
    REQUESTER_PAYS,
    BucketStore,
    Range,
    bucket_and_key,
    content_type,
)
from pipelines.storage.store import Access, Entry, File, Kind

_SCOPES = ("https://www.googleapis.com/auth/cloud-platform",)
_UPLOAD_CHUNK = 16 << 20
_LOG_IN = "set GOOGLE_APPLICATION_CREDENTIALS to a key file, or run `gcloud auth application-default login`"


class GcsStore(BucketStore):
    def __init__(self, options: Mapping[str, Any]) -> None:
        with _as_os_error("gs://"):
            credentials = _credentials(options)
            settings = {"universe_domain": credentials.universe_domain}
            self._client = Client(options.get("project"), credentials, client_options=settings)
        self._payer = self._client.project if options.get(REQUESTER_PAYS) else None

    def _list(self, prefix: str, *, recursive: bool) -> Iterator[Entry]:
        bucket, key = bucket_and_key(prefix)
        with _as_os_error(prefix):
            listing = self._bucket(bucket).list_blobs(prefix=key, delimiter=None if recursive else "/", retry=_retry())
            for blob in listing:
                yield Entry(
                    blob.name, Kind.FILE, blob.size, blob.updated.timestamp(), blob.generation, blob.crc32c or ""
                )
            for folder in listing.prefixes:
                yield Entry(folder.removesuffix("/"), Kind.FOLDER)

    def _fetch(self, path: str, start: int, end: int) -> Range:
        with _as_os_error(path):
            blob = self._blob(path)
            data = blob.download_as_bytes(start=start, end=end - 1, raw_download=True, checksum=None, retry=_retry())
            return Range(data, blob.content_encoding)

    def write(self, path: str, stream: IO[bytes], access: Access) -> None:
        size = stream.seek(0, os.SEEK_END)
        with _as_os_error(path):
            blob = self._blob(path, self._key_of(access.like))
            blob.chunk_size = _UPLOAD_CHUNK
            blob.upload_from_file(stream, rewind=True, size=size, content_type=content_type(path), retry=_retry(size))

    def copy(self, source: File, path: str, access: Access) -> None:
        self._rewrite(source.path, path)

    def vouches_for(self, copy: File, source: File) -> bool:
        return bool(copy.entry.checksum) and copy.entry.checksum == source.entry.checksum

    def move(self, source: str, path: str) -> None:
        self._rewrite(source, path)
        self.remove(source)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError), _as_os_error(path):
            self._blob(path).delete(retry=_retry())

    def _rewrite(self, source: str, path: str) -> None:
        """Across locations or storage classes, the service copies a piece for each request."""
        with _as_os_error(path):
            original, copy = self._blob(source), self._blob(path, self._key_of(source))
            token, _, _ = copy.rewrite(original, retry=_retry())
            while token:
                token, _, _ = copy.rewrite(original, token, retry=_retry())

    def _key_of(self, path: str) -> str | None:
        """By itself a new object takes the bucket's default key. Only the service may name a key's version."""
        if paths.scheme(path) != "gs":
            return None
        blob = self._blob(path)
        blob.reload(retry=_retry())
        return (blob.kms_key_name or "").partition("/cryptoKeyVersions/")[0] or None

    def _blob(self, path: str, encryption_key: str | None = None) -> Any:
        bucket, key = bucket_and_key(path)
        return self._bucket(bucket).blob(key, kms_key_name=encryption_key)

    def _bucket(self, name: str) -> Any:
        return self._client.bucket(name, user_project=self._payer)


def _retry(size: int = 0) -> Any:
    """It covers one request of a long transfer, and `with_retries` goes round it.

    It counts failures, because the client's own deadline is over once a slow request has failed.
    """
    allowance = iter(range(2 + size // _UPLOAD_CHUNK))

    def may_pass(error: Exception) -> bool:
        is_of_the_service = isinstance(error, (GoogleAPIError, InvalidResponse, RequestException, HTTPError, OSError))
        return is_of_the_service and _status(error) not in LASTING_STATUSES and next(allowance, None) is not None

    return Retry(may_pass, maximum=4, timeout=None)


def _status(error: Exception) -> int:
    status = error.response.status_code if isinstance(error, InvalidResponse) else getattr(error, "code", None)
    return status or 0


def _credentials(options: Mapping[str, Any]) -> Any:
    # An emulator takes no credentials, and looking for some would probe the metadata server.
    if "STORAGE_EMULATOR_HOST" in os.environ:
        return AnonymousCredentials()
    scopes = options.get("gcp_oauth_scopes") or _SCOPES
    chain = options.get("impersonate_service_account")
    try:
        credentials, _ = google.auth.default(scopes)
    except DefaultCredentialsError as error:
        # A public bucket needs none. But a key that is named and is missing or damaged raises the same error.
        if chain or options.get(REQUESTER_PAYS) or "default credentials were not found" not in str(error):
            raise OSError(errno.EACCES, f"{error.args[0]} ({_LOG_IN})", "gs://") from error
        return AnonymousCredentials()
    if chain:
        *delegates, account = chain.split(",")
        return impersonated_credentials.Credentials(credentials, account, scopes, delegates)
    return credentials


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    try:
        yield
    except (GoogleAPIError, InvalidResponse) as error:
        raise OSError(ERRNO_BY_STATUS.get(_status(error), errno.EIO), str(error), path) from error
    except InvalidOperation as error:  # The client wanted to renew anonymous credentials.
        raise OSError(errno.EACCES, f"the bucket needs credentials, and none were found ({_LOG_IN})", path) from error
    except UnicodeEncodeError as error:
        raise OSError(errno.EINVAL, "a key must be UTF-8", path) from error
    except (GoogleAuthError, RequestException, HTTPError, DataCorruption) as error:
        raise OSError(errno.EIO, str(error), path) from error
