"""S3, through boto3. Beam's wrapper ends a listing at an empty page, and retries a lost cause for minutes."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any
from urllib.parse import urlencode

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, PartialCredentialsError
from urllib3.exceptions import HTTPError

from pipelines.storage import paths
from pipelines.storage.buckets import ERRNO_BY_STATUS, REQUESTER_PAYS, BucketStore, Range, bucket_and_key, content_type
from pipelines.storage.store import Access, Entry, File, Kind

_PART = 8 << 20
"""From this size on, boto3 transfers a file in parts."""
_COPY_OF = "pirfleet-copy-of"
"""The ETag of a copy's source. A large object's own ETag depends on how it was cut into parts."""
_KEPT_HEADERS = ("CacheControl", "ContentDisposition", "ContentEncoding", "ContentLanguage", "ContentType")
_KEY_HEADERS = ("ServerSideEncryption", "SSEKMSKeyId", "BucketKeyEnabled")


class S3Store(BucketStore):
    def __init__(self, options: Mapping[str, Any]) -> None:
        with _as_os_error("s3://"):
            settings = _client_settings(options)
            self._client = boto3.Session().client("s3", config=_config(settings), **settings)
        if options.get(REQUESTER_PAYS):
            self._client.meta.events.register("before-sign.s3", _accept_the_charges)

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

    def write(self, path: str, stream: IO[bytes], access: Access) -> None:
        start = stream.read(_PART)
        with _as_os_error(path):
            headers = {"ContentType": content_type(path)}
            if paths.scheme(access.like) == "s3":
                headers |= self._protection(access.like, self._client.head_object(**_address(access.like)))
            if len(start) < _PART:
                self._client.put_object(**_address(path), Body=start, **headers)
            else:
                stream.seek(0)
                self._abort_uploads(path)
                self._client.upload_fileobj(stream, **_address(path), ExtraArgs=headers)

    def copy(self, source: File, path: str, access: Access) -> None:
        self._copy(source.path, path, {_COPY_OF: source.entry.checksum})

    def vouches_for(self, copy: File, source: File) -> bool:
        if copy.entry.checksum == source.entry.checksum:
            return True
        if copy.entry.size < _PART:  # Reading it costs one request too.
            return False
        with _as_os_error(copy.path):
            metadata = self._client.head_object(**_address(copy.path))["Metadata"]
        return bool(metadata.get(_COPY_OF) == source.entry.checksum)

    def move(self, source: str, path: str) -> None:
        self._copy(source, path, {})
        self.remove(source)

    def remove(self, path: str) -> None:
        with _as_os_error(path):
            self._client.delete_object(**_address(path))

    def _copy(self, source: str, path: str, of_a_large_one: Mapping[str, str]) -> None:
        """By itself a copy takes the bucket's default key, and one in parts keeps no headers and no tags."""
        with _as_os_error(path):
            head = self._client.head_object(**_address(source))
            arguments = {name: head[name] for name in _KEPT_HEADERS if name in head} | self._protection(source, head)
            arguments |= {"Metadata": head["Metadata"], "MetadataDirective": "REPLACE", "TaggingDirective": "REPLACE"}
            if head["ContentLength"] < _PART:
                self._client.copy_object(**_address(path), CopySource=_address(source), **arguments)
            else:
                self._abort_uploads(path)
                arguments["Metadata"] |= of_a_large_one
                self._client.copy(_address(source), **_address(path), ExtraArgs=arguments)

    def _protection(self, path: str, head: Mapping[str, Any]) -> dict[str, Any]:
        """S3 counts an object's tags only for a role that may read them."""
        protection = {name: head[name] for name in _KEY_HEADERS if name in head and "SSEKMSKeyId" in head}
        if int(head["ResponseMetadata"]["HTTPHeaders"].get("x-amz-tagging-count", 0)):
            with suppress(PermissionError), _as_os_error(path):
                tags = self._client.get_object_tagging(**_address(path))["TagSet"]
                protection["Tagging"] = urlencode({tag["Key"]: tag["Value"] for tag in tags})
        return protection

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


def _accept_the_charges(request: Any, **_: object) -> None:
    del request.headers["x-amz-request-payer"]  # A request that is repeated is signed again.
    request.headers["x-amz-request-payer"] = "requester"


def _config(settings: Mapping[str, Any]) -> Config:
    """Amazon's own variables outrank these defaults."""
    # The client's retries cover one request of a long transfer; `with_retries` goes round them.
    attempts = {} if "AWS_MAX_ATTEMPTS" in os.environ else {"total_max_attempts": 3}
    config: dict[str, Any] = {"retries": {"mode": "standard", **attempts}}
    is_amazons = not (settings.get("endpoint_url") or os.environ.keys() & {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"})
    if not is_amazons and "AWS_REQUEST_CHECKSUM_CALCULATION" not in os.environ:
        config["request_checksum_calculation"] = "when_required"  # Several other services refuse a trailing checksum.
    return Config(connect_timeout=5, max_pool_connections=32, **config)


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
        may_pass = error.response.get("Error", {}).get("Code") == "RequestTimeout"
        raise OSError(errno.EAGAIN if may_pass else ERRNO_BY_STATUS.get(status, errno.EIO), str(error), path) from error
    except (NoCredentialsError, PartialCredentialsError) as error:
        raise OSError(errno.EACCES, f"{error} (set AWS_PROFILE, or an access key)", path) from error
    except UnicodeEncodeError as error:
        raise OSError(errno.EINVAL, "a key must be UTF-8", path) from error
    except (BotoCoreError, Boto3Error, HTTPError) as error:
        raise OSError(errno.EIO, str(error), path) from error
    except ValueError as error:
        raise OSError(errno.EINVAL, f"{error} (an endpoint begins with https:// or http://)", path) from error
