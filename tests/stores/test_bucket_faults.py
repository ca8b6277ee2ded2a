"""What the services really do, and what they charge for. A proxy on loopback counts S3's requests and spoils some."""

import gzip
import http.client
import itertools
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

import boto3
import pytest
from google.api_core.exceptions import ServiceUnavailable
from google.auth.credentials import AnonymousCredentials
from google.cloud.storage import Blob, Client

import pipelines
import pirlib
from pipelines import RunError
from pipelines.storage import gcs
from pipelines.storage.buckets import bucket_and_key
from pirlib import Code, ConfigError
from tests.archives import model_files
from tests.jobs import run, write_files
from tests.stores.objects import download, place, upload
from tests.support import place_model, tree

DENIED = 403, b"<Error><Code>AccessDenied</Code></Error>"
DROP = "drop"


@pytest.fixture
def proxy(monkeypatch):
    """`fault(request)` may return an answer in place of S3's, or `DROP`."""
    state = SimpleNamespace(requests=[], fault=lambda request: None)
    behind = urlsplit(os.environ["AWS_ENDPOINT_URL"]).netloc

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            url = urlsplit(self.path)
            query = {name: values[0] for name, values in parse_qs(url.query, keep_blank_values=True).items()}
            key = unquote(url.path).removeprefix("/fleet").removeprefix("/") or query.get("prefix", "")
            request = SimpleNamespace(method=self.command, key=key, query=query, headers=self.headers)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            state.requests.append(request)
            fault = state.fault(request)
            if fault is DROP:
                self.connection.shutdown(socket.SHUT_RDWR)
                self.close_connection = True
                return
            if fault:
                status, data = fault
                headers = [("Content-Length", len(data))]
            else:
                connection = http.client.HTTPConnection(behind)
                kept = {name: value for name, value in self.headers.items() if name != "Expect"}
                connection.request(self.command, self.path.replace("continuation-token=start", ""), body, kept)
                answer = connection.getresponse()
                status, headers, data = answer.status, answer.getheaders(), answer.read()
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else data)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield state
        server.shutdown()


@pytest.fixture
def slept(monkeypatch):
    """The seconds that retries would have waited."""
    pauses, real_sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: pauses.append(seconds) or real_sleep(0.001))
    return pauses


def fleet(home, count, kind="s3", case="3.0.0/model_cnn", source=None):
    for number in range(count):
        place_model(home / f"in/m{number}", case).with_suffix(".yml").write_text(case)
    return upload(tree(home / "in"), source or place(kind, home))


def s3_object(path):
    return dict(zip(("Bucket", "Key"), bucket_and_key(path), strict=True))


def blob(path):
    bucket, key = bucket_and_key(path)
    return Client("p", AnonymousCredentials()).bucket(bucket).blob(key)


def test_an_empty_page_does_not_end_a_listing(tmp_path, proxy):
    source = fleet(tmp_path, 3)
    empty_page = b"<ListBucketResult><KeyCount>0</KeyCount><IsTruncated>true</IsTruncated><NextContinuationToken>start</NextContinuationToken></ListBucketResult>"
    proxy.fault = lambda r: (
        (200, empty_page) if "list-type" in r.query and "continuation-token" not in r.query else None
    )
    assert run(tmp_path, input=source).summary.statuses == {"converted": 3}
    assert tree(tmp_path / "out").keys() == tree(tmp_path / "in").keys()


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_objects_that_are_stored_compressed_are_inflated(tmp_path, monkeypatch, kind):
    source = fleet(tmp_path, 1, kind)
    for path, data in tree(tmp_path / "in").items():
        if kind == "s3":
            boto3.client("s3").put_object(
                **s3_object(f"{source}/{path}"), Body=gzip.compress(data), ContentEncoding="gzip"
            )
        else:
            blob(f"{source}/{path}").upload_from_string(gzip.compress(data))
    # The emulator sends no such header, which is where the client takes it from.
    monkeypatch.setattr(Blob, "content_encoding", "gzip")
    run(tmp_path, output=tmp_path / "expected")
    assert run(tmp_path, input=source).summary.statuses == {"converted": 1}
    assert tree(tmp_path / "out") == tree(tmp_path / "expected")


def test_missing_credentials_are_named_at_once(tmp_path, monkeypatch, slept):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, os.devnull)
    with pytest.raises(ConfigError, match="Unable to locate credentials"):
        run(tmp_path, input="s3://fleet/models")
    assert slept == []


@pytest.mark.parametrize("fault", [DROP, (500, b"<Error><Code>InternalError</Code></Error>")], ids=["dropped", "500"])
@pytest.mark.parametrize("name", ["inference.json", "inference.pdiparams"])
def test_a_key_that_keeps_failing_costs_one_record_and_seconds(tmp_path, proxy, slept, name, fault):
    source = fleet(tmp_path, 2)
    proxy.fault = lambda request: fault if request.key.endswith(f"m0/{name}") else None
    assert run(tmp_path, input=source).errors == {"m0/inference.json": [Code.STORAGE_ERROR]}
    assert 3 < sum(pause for pause in slept if pause > 0.11) < 25


def test_a_role_needs_only_its_prefixes_and_no_right_to_delete(tmp_path, proxy):
    source, output = fleet(tmp_path, 2), place("s3", tmp_path)
    granted = tuple(bucket_and_key(path)[1] + "/" for path in (source, output))
    proxy.fault = lambda r: None if r.key.startswith(granted) and r.method != "DELETE" else DENIED
    assert run(tmp_path, input=source, output=output).summary.statuses == {"converted": 2}


def test_odd_keys_are_accounted_for(tmp_path):
    source = fleet(tmp_path, 1)
    for key in ("", "/", "/m0", "/a//b/inference.json", "/a//b/notes.txt", "/m0/new\tline.txt"):
        boto3.client("s3").put_object(**s3_object(source + key), Body=b"")
    ran = run(tmp_path, input=source)
    assert ran.statuses == {"a//b/inference.json": "error", "m0/inference.json": "converted"}
    assert (ran.left_behind["stray"], (tmp_path / "out/m0/new\tline.txt").exists()) == (["a//b/notes.txt"], True)


def test_requests_for_each_model(tmp_path, proxy):
    def requests(count):
        source, output = fleet(tmp_path / str(count), count), place("s3", tmp_path)
        for fields in ({"output": output}, {"output": output}, {"mode": "audit"}):
            proxy.requests.clear()
            run(tmp_path, input=source, **fields)
            yield len(proxy.requests)

    convert, rerun, audit = ((many - few) / 4 for few, many in zip(list(requests(1)), list(requests(5)), strict=True))
    assert (convert, rerun, audit) == (16, 7, 5)


def test_shared_files_are_copied_once_and_nothing_is_uploaded_twice(tmp_path, proxy):
    for number in range(4):
        place_model(tmp_path / "in", stem=f"m{number}").with_name(f"picture{number}.png").write_bytes(b"png")
    output = place("s3", tmp_path)
    run(tmp_path, output=output)
    written = [r.key.rpartition("/")[2] for r in proxy.requests if r.method == "PUT" and ".pirfleet" not in r.key]
    assert sorted(written) == sorted(tree(tmp_path / "in"))


def test_a_large_copy_is_not_read_again_and_an_abandoned_upload_is_aborted(tmp_path, proxy):
    write_files(tmp_path / "in", {"m0/large.bin": bytes(20 << 20)})
    source, output, client = fleet(tmp_path, 1), place("s3", tmp_path), boto3.client("s3")
    client.create_multipart_upload(**s3_object(f"{output}/m0/large.bin"))
    client.put_object(**s3_object(f"{source}/m0/large.bin"), Body=bytes(20 << 20))  # Its copy's ETag will differ.
    run(tmp_path, input=source, output=output)
    assert "Uploads" not in client.list_multipart_uploads(Bucket="fleet")

    proxy.requests.clear()
    run(tmp_path, input=source, output=output)
    assert [r.method for r in proxy.requests if r.key.endswith("large.bin")] == []


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_a_browser_is_told_that_the_page_is_one(tmp_path, kind):
    report = place(kind, tmp_path)
    run(tmp_path, "audit", input=place_model(tmp_path / "in"), report=report)
    if kind == "s3":
        assert boto3.client("s3").head_object(**s3_object(f"{report}/index.html"))["ContentType"] == "text/html"
    else:
        (page := blob(f"{report}/index.html")).reload()
        assert page.content_type == "text/html"


def test_a_copy_within_cloud_storage_may_take_several_requests(tmp_path, monkeypatch):
    source, output, real_rewrite = fleet(tmp_path, 1, "gs"), place("gs", tmp_path), Blob.rewrite

    def in_two_pieces(copy, original, token=None, **options):
        return real_rewrite(copy, original, **options) if token else ("go on", 1, 2)

    monkeypatch.setattr(Blob, "rewrite", in_two_pieces)
    run(tmp_path, input=source, output=output)
    assert download(output).keys() == tree(tmp_path / "in").keys()


@pytest.mark.parametrize("name", ["inference.pdiparams", "inference.json"])
def test_a_replacement_that_fails_half_way_keeps_the_earlier_model(tmp_path, proxy, name):
    source, output = fleet(tmp_path, 1), place("s3", tmp_path)
    run(tmp_path, input=source, output=output)
    earlier, answers = download(output), [DENIED]
    fleet(tmp_path, 1, case="3.0.0/model_mlp", source=source)
    proxy.fault = lambda r: answers.pop() if answers and r.method == "PUT" and r.key.endswith(f"m0/{name}") else None
    assert run(tmp_path, input=source, output=output).summary.statuses == {"error": 1}
    assert download(output) == earlier


@pytest.mark.parametrize("kind", ["gs", "s3"])
def test_weights_that_change_after_their_check_are_not_published(tmp_path, monkeypatch, kind):
    source, output, real_convert = fleet(tmp_path, 1, kind), place(kind, tmp_path), pirlib.convert

    def convert_while_an_exporter_runs(data, **options):
        outcome = real_convert(data, **options)
        upload({"m0/inference.pdiparams": b"\0\0"}, source)
        return outcome

    monkeypatch.setattr(pirlib, "convert", convert_while_an_exporter_runs)
    assert run(tmp_path, input=source, output=output).errors == {"m0/inference.json": [Code.WEIGHTS_CUT_SHORT]}
    assert download(output) == {}


@pytest.mark.parametrize(("answer", "breaks_off"), [((500, b""), False), (DENIED, True)], ids=["retried", "rerun"])
def test_a_fault_in_the_report_hides_no_regression(tmp_path, proxy, slept, answer, breaks_off):
    source, report = fleet(tmp_path, 1), place("s3", tmp_path)
    job = {"input": source, "report": report, "baseline": report}
    run(tmp_path, "audit", **job)
    upload({"m0/inference.json": b""}, source)
    answers = [answer] * (1 if breaks_off else 3)
    proxy.fault = lambda r: answers.pop() if answers and r.method == "PUT" and r.key.endswith("summary.json") else None
    if breaks_off:
        with pytest.raises(RunError):
            run(tmp_path, "audit", **job)
    assert (run(tmp_path, "audit", **job).moved, answers) == ({"newly_broken": ["m0/inference.json"]}, [])


THROTTLED = [(503, b"<Error><Code>SlowDown</Code></Error>"), (400, b"<Error><Code>RequestTimeout</Code></Error>")]


@pytest.mark.parametrize("answer", THROTTLED, ids=["SlowDown", "RequestTimeout"])
def test_a_minute_of_throttling_loses_no_model(tmp_path, proxy, slept, answer):
    source = fleet(tmp_path, 1)
    proxy.fault = lambda r: answer if r.key.endswith("inference.pdiparams") and sum(slept) < 60 else None
    assert (run(tmp_path, input=source).errors, sum(slept) > 60) == ({}, True)


@pytest.mark.parametrize("size", [10, 9 << 20], ids=["small", "in parts"])
def test_a_copy_and_a_conversion_keep_their_encryption_key_and_tags(tmp_path, size):
    source, output, client = place("s3", tmp_path), place("s3", tmp_path), boto3.client("s3")
    protection = {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": "models-key", "Tagging": "team=o+c+r"}
    files = model_files("m") | {"m/more.bin": bytes(size)}
    for name, data in files.items():
        client.put_object(**s3_object(f"{source}/{name}"), Body=data, **protection)
    run(tmp_path, input=source, output=output)
    run(tmp_path, input=source, output=None, in_place=True)
    for copy in (s3_object(f"{root}/{name}") for root in (source, output) for name in files):
        found = client.head_object(**copy).get("SSEKMSKeyId"), client.get_object_tagging(**copy)["TagSet"]
        assert found == ("models-key", [{"Key": "team", "Value": "o c r"}]), copy


def test_a_copy_within_cloud_storage_keeps_its_encryption_key(tmp_path, monkeypatch):
    source, keys, real_reload, real_rewrite = fleet(tmp_path, 1, "gs"), [], Blob.reload, Blob.rewrite

    def reload(blob, **options):
        real_reload(blob, **options)
        blob._properties["kmsKeyName"] = "keyRings/r/cryptoKeys/k/cryptoKeyVersions/3"

    monkeypatch.setattr(Blob, "reload", reload)
    monkeypatch.setattr(
        Blob, "rewrite", lambda copy, *a, **k: keys.append(copy.kms_key_name) or real_rewrite(copy, *a, **k)
    )
    run(tmp_path, input=source, output=place("gs", tmp_path))
    assert keys == ["keyRings/r/cryptoKeys/k"] * 2


def test_a_role_that_may_not_read_tags_copies_without_them(tmp_path, proxy):
    source = fleet(tmp_path, 1)
    tags = {"TagSet": [{"Key": "a", "Value": "b"}]}
    boto3.client("s3").put_object_tagging(**s3_object(f"{source}/m0/inference.pdiparams"), Tagging=tags)

    def touches_tags(r):
        copies_them = "x-amz-copy-source" in r.headers and r.headers["x-amz-tagging-directive"] != "REPLACE"
        return copies_them or "x-amz-tagging" in r.headers or (r.method == "GET" and "tagging" in r.query)

    proxy.fault = lambda r: DENIED if touches_tags(r) else None
    assert run(tmp_path, input=source, output=place("s3", tmp_path)).errors == {}


@pytest.mark.parametrize(
    ("objects", "beam"),
    [
        (lambda r: "list-type" in r.query and not r.key.endswith("/"), []),
        (lambda r: r.method == "PUT" and "x-amz-sdk-checksum-algorithm" in r.headers, []),
        (lambda r: r.headers["x-amz-request-payer"] != "requester", ["--requester_pays"]),
    ],
    ids=["directory bucket", "another service", "requester pays"],
)
def test_a_bucket_with_rules_of_its_own(tmp_path, proxy, objects, beam):
    source, places = fleet(tmp_path, 1), {name: place("s3", tmp_path) for name in ("output", "report")}
    proxy.fault = lambda r: (400, b"<Error><Code>InvalidRequest</Code></Error>") if objects(r) else None
    summary = pipelines.run(pipelines.Job(mode="convert", input=source, beam=beam, workers=1, **places))
    assert summary.statuses == {"converted": 1}


def test_a_mistyped_endpoint_or_key_file_is_named_at_once(tmp_path, monkeypatch, slept):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "localhost:1")
    with pytest.raises(ConfigError, match="begins with https://"):
        run(tmp_path, input="s3://fleet/models")
    monkeypatch.delenv("STORAGE_EMULATOR_HOST")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "kye.json"))
    with pytest.raises(ConfigError, match=r"kye\.json was not found"):
        run(tmp_path, input="gs://fleet/models")
    assert slept == []


def test_a_slow_request_to_cloud_storage_is_tried_again(monkeypatch, slept):
    clock, failures = itertools.count(0, 100), [ServiceUnavailable("busy")]
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))

    def request():
        if failures:
            raise failures.pop()
        return "done"

    assert gcs._retry()(request)() == "done"
