"""S3, through boto3. Beam's wrapper ends a listing at an empty page, and retries a lost cause for minutes."""

from __future__ import annotations

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, PartialCredentialsError
from urllib3.exceptions import HTTPError

from pipelines.storage.buckets import ERRNO_BY_STATUS, BucketStore, Range, bucket_and_key, content_type
from pipelines.storage.store import Entry, File, Kind

# The client's retries cover one request of a long transfer; `with_retries` goes round them.
_CONFIG = Config(connect_timeout=5, max_pool_connections=32, retries={"mode": "standard", "total_max_attempts": 2})
_PART = 8 << 20
"""From this size on, boto3 transfers a file in parts."""
_COPY_OF = "pirfleet-copy-of"
"""The ETag of a copy's source. A large object's own ETag depends on how it was cut into parts."""
_KEPT_HEADERS = ("CacheControl", "ContentDisposition", "ContentEncoding", "ContentLanguage", "ContentType")


class S3Store(BucketStore):
    def __init__(self, options: Mapping[str, Any]) -> None:
        with _as_os_error("s3://"):
            self._client = boto3.Session().client("s3", config=_CONFIG, **_client_settings(options))

    def _list(self, prefix: str, *, recursive: bool) -> Iterator[Entry]:
        bucket, key = bucket_and_key(prefix)
        delimiter = {} if recursive else {"Delimiter": "/"}
        with _as_os_error(prefix):
            for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key, **delimiter):
                for item in page.get("Contents", ()):
                    modified = item["LastModified"].timestamp()
                    yield Entry(item["Key"], Kind.FILE, item["Size"], modified, item["ETag"], item["ETag"])
                for item in page.get("CommonPrefixes", ()):
                    yield Entry(item["Prefix"].removesuffix("/"), Kind.FOLDER)

    def _fetch(self, path: str, start: int, end: int) -> Range:
        with _as_os_error(path):
            answer = self._client.get_object(**_address(path), Range=f"bytes={start}-{end - 1}")
            return Range(answer["Body"].read(), answer.get("ContentEncoding"))

    def write(self, path: str, stream: IO[bytes], mode: int | None = None) -> None:
        headers = {"ContentType": content_type(path)}
        start = stream.read(_PART)
        with _as_os_error(path):
            if len(start) < _PART:
                self._client.put_object(**_address(path), Body=start, **headers)
            else:
                stream.seek(0)
                self._abort_uploads(path)
                self._client.upload_fileobj(stream, **_address(path), ExtraArgs=headers)

    def copy(self, source: File, path: str, mode: int | None = None) -> None:
        with _as_os_error(path):
            if source.entry.size < _PART:
                self._client.copy_object(**_address(path), CopySource=_address(source.path))
            else:
                head = self._client.head_object(**_address(source.path))
                self._copy_with(head, head["Metadata"] | {_COPY_OF: head["ETag"]}, source.path, path)

    def vouches_for(self, copy: File, source: File) -> bool:
        if copy.entry.checksum == source.entry.checksum:
            return True
        if copy.entry.size < _PART:
            return False
        with _as_os_error(copy.path):
            metadata = self._client.head_object(**_address(copy.path))["Metadata"]
        return bool(metadata.get(_COPY_OF) == source.entry.checksum)

    def move(self, source: str, path: str) -> None:
        with _as_os_error(path):
            head = self._client.head_object(**_address(source))
            self._copy_with(head, head["Metadata"], source, path)
        self.remove(source)

    def remove(self, path: str) -> None:
        with _as_os_error(path):
            self._client.delete_object(**_address(path))

    def _copy_with(self, head: Mapping[str, Any], metadata: Mapping[str, str], source: str, path: str) -> None:
        """A copy in parts keeps no headers by itself."""
        headers = {name: head[name] for name in _KEPT_HEADERS if name in head}
        if head["ContentLength"] >= _PART:
            self._abort_uploads(path)
        arguments = headers | {"Metadata": metadata, "MetadataDirective": "REPLACE"}
        self._client.copy(_address(source), **_address(path), ExtraArgs=arguments)

    def _abort_uploads(self, path: str) -> None:
        """The parts that a killed run left for this key are billed until then. A role need not be allowed this."""
        bucket, key = bucket_and_key(path)
        with suppress(ClientError):
            for upload in self._client.list_multipart_uploads(Bucket=bucket, Prefix=key).get("Uploads", ()):
                if upload["Key"] == key:
                    self._client.abort_multipart_upload(Bucket=bucket, Key=key, UploadId=upload["UploadId"])


def _address(path: str) -> dict[str, str]:
    bucket, key = bucket_and_key(path)
    return {"Bucket": bucket, "Key": key}


def _client_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Let Beam read its own `--s3_*` and `--aws_*` options. Without any, a worker is spared importing it."""
    given = {name: value for name, value in options.items() if name.startswith(("s3_", "aws_"))}
    if not given:
        return {}
    from apache_beam.io.aws.clients.client_options import get_client_kwargs
    from apache_beam.options.pipeline_options import S3Options

    return {"api_version": given.get("s3_api_version"), **get_client_kwargs(given, S3Options)}


@contextmanager
def _as_os_error(path: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        raise OSError(ERRNO_BY_STATUS.get(status, errno.EIO), str(error), path) from error
    except (NoCredentialsError, PartialCredentialsError) as error:
        raise OSError(errno.EACCES, f"{error} (set AWS_PROFILE, or an access key)", path) from error
    except UnicodeEncodeError as error:
        raise OSError(errno.EINVAL, "a key must be UTF-8", path) from error
    except (BotoCoreError, Boto3Error, HTTPError) as error:
        raise OSError(errno.EIO, str(error), path) from error
