"""Stores on servers, which these tests start on 127.0.0.1 and make slow or faulty."""

import hashlib
import hmac
import os
import re
import socket
import ssl
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import suppress
from copy import copy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import zarr
from test_n5 import save_n5
from test_zarr import VOLUME, store
from test_zarr_stores import PLANE, array, group, image, with_labels

SECRET = "s3cr3t"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.name = unquote(self.path.partition("?")[0])
        self.server.requests.append(copy(self))
        self.server.log.append((self.name, self.headers["Range"]))
        with suppress(ConnectionError):
            if not self.server.fault(self):
                self.serve()

    def serve(self):
        file = Path(self.name[1:])
        if not file.is_file():
            return self.answer(404)
        content = file.read_bytes()
        if not self.headers["Range"]:
            return self.answer(200, content)
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(len(content) - int(last), 0)
        part = content[start : int(last) + 1 if first else None]
        return self.answer(206, part, {"Content-Range": f"bytes {start}-{start + len(part) - 1}/{len(content)}"})

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def hang_up(self):
        self.close_connection = True
        return True

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves the working folder. `fault` sees each request first, and returns whether it has dealt with it."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.log, self.requests, self.fault = [], [], lambda request: False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Tamis drops the requests that it no longer needs."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def chunks(self):
        return sorted(entry for entry in self.log if entry[0][-1].isdigit())


@pytest.fixture
def server(monkeypatch):
    """No setting of this machine's may send a request elsewhere."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "TAMIS_HTTP")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with Server() as started:
        monkeypatch.setenv("AWS_ENDPOINT_URL", started.url)
        monkeypatch.setenv("TAMIS_HTTP_RETRIES", "1")
        yield started


@pytest.mark.parametrize("options", [{"version": 2}, {}, {"shards": (4, 8, 8)}])
def test_reads_what_zarr_wrote_with_its_missing_chunks(server, reads, options):
    expected = store("my data/in.zarr", **options)
    for name in "my data/in.zarr/", "my%20data/in.zarr/full":
        assert reads(f"{server.url}/{name}", expected, "zyx").spacing == {"z": 2, "y": 0.5, "x": 0.25}
    assert all(name.startswith("/my data/in.zarr/") for name, _ in server.log)


def test_labels_plates_series_and_n5_are_found_without_a_listing(server, tamis, reads, refuses):
    with_labels("a.zarr")
    assert reads(f"{server.url}/a.zarr", PLANE // 20, "yx", "--series", "labels/cells").content == "labels"
    group("b.zarr", {"plate": {"wells": [{"path": "A/1"}]}})
    group("b.zarr/A/1", {"well": {"images": [{"path": "0"}]}})
    image("b.zarr/A/1/0")
    reads(f"{server.url}/b.zarr", PLANE, "yx")
    group("c.zarr", {"bioformats2raw.layout": 3})
    for number in range(2):
        image(f"c.zarr/{number}", PLANE + number)
    reads(f"{server.url}/c.zarr", PLANE + 1, "yx", "--series", 1)
    save_n5("d.n5/raw/s0", VOLUME)
    reads(f"{server.url}/d.n5/raw", VOLUME, "zyx")
    group("e.zarr")
    refuses(f"{server.url}/e.zarr", "cannot be listed")
    refuses(f"{server.url}/nothing.tif", "answered 404")
    refuses("a.zarr", "no URL", output=f"{server.url}/out.zarr", status=2)


def test_nested_chunks_that_the_array_does_not_declare_are_found(server, reads):
    array("in.zarr", PLANE)
    Path("in.zarr/0").mkdir()
    Path("in.zarr/0.0").rename("in.zarr/0/0")
    reads(f"{server.url}/in.zarr", PLANE, "yx")


def test_only_the_chunks_of_a_crop_are_fetched(server, tamis):
    expected = store("in.zarr")
    tamis("info", f"{server.url}/in.zarr")
    assert server.chunks() == []
    tamis("crop", f"{server.url}/in.zarr", "out.npy", "--region", "z=2:4,y=5:7,x=3:5")
    np.testing.assert_array_equal(np.load("out.npy"), expected[2:4, 5:7, 3:5])
    assert server.chunks() == [(f"/in.zarr/full/c/1/1/{x}", None) for x in range(2)]


def test_a_shard_is_read_by_ranges_and_neighbours_by_one(server, tamis):
    zarr.create_array("in.zarr", data=VOLUME[:4, :8, :8], chunks=(2, 4, 4), shards=(4, 8, 8), compressors=None)
    for region, size in ("z=0:2,y=0:4,x=0:4", 64), ("z=0:4", 512):
        server.log.clear()
        tamis("crop", f"{server.url}/in.zarr", "out.npy", "--region", region, "--overwrite", "--axes", "zyx")
        assert [asked for _, asked in server.chunks()] == ["bytes=-132", f"bytes=0-{size - 1}"]


def test_many_chunks_are_asked_for_at_once_even_with_one_thread(server, reads):
    """None is answered until 24 are waiting."""
    zarr.create_array("in.zarr", data=VOLUME[:4, :6], chunks=(1, 1, 11))
    together = threading.Barrier(24, timeout=20)
    server.fault = lambda request: "/c/" in request.name and together.wait() < 0
    reads(f"{server.url}/in.zarr", VOLUME[:4, :6], "zyx", "--threads", 1)


def cut_short(request):
    return request.answer(200, b"12", {"Content-Length": 50}) and request.hang_up()


PASSING = [lambda request: request.answer(503), lambda request: request.answer(429), Handler.hang_up, cut_short]


@pytest.mark.parametrize("fault", PASSING)
def test_a_failure_that_passes_is_outlasted(server, tamis, fault):
    expected = store("in.zarr")
    names = lambda: [name for name, _ in server.log]  # noqa: E731
    server.fault = lambda request: "/c/" in request.name and names().count(request.name) == 1 and fault(request)
    tamis("convert", f"{server.url}/in.zarr", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_retries_are_bounded_and_wait_longer_each_time(server, refuses, monkeypatch):
    store("in.zarr")
    monkeypatch.setenv("TAMIS_HTTP_RETRIES", "2")
    times = []
    server.fault = lambda request: (
        request.name.endswith("c/1/1/1") and (times.append(time.monotonic()) or request.answer(500))
    )
    refuses(f"{server.url}/in.zarr", "c/1/1/1: cannot fetch it in 3 tries: the server answered 500")
    assert (np.diff(times) >= [0.1, 0.2]).all()


@pytest.mark.parametrize("name", ["c/1/1/1", "full/zarr.json"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda request: request.answer(403), "answered 403"),
        (lambda request: request.answer(204), "answered 204"),
        (lambda request: request.answer(200, b"<html>Please log in</html>"), "damaged"),
        (lambda request: request.answer(200, bytes(1 << 16), {"Content-Length": 1 << 40}), "limit"),
        (cut_short, "2 tries"),
    ],
)
def test_any_failure_but_404_is_an_error(server, refuses, name, fault, words):
    store("in.zarr")
    server.fault = lambda request: request.name.endswith(name) and fault(request)
    assert name in refuses(f"{server.url}/in.zarr", words)


def test_a_silent_or_absent_server_is_given_up_on(server, refuses, monkeypatch):
    monkeypatch.setenv("TAMIS_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("TAMIS_HTTP_RETRIES", "0")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/in.zarr"
        refuses(url, "connect")
        silent.listen()
        refuses(url, "timed out after 1 s")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda request: request.answer(200, bytes(9000)), "does not serve ranges"),
        (lambda request: request.answer(206, b"1234", {"Content-Range": "bytes 0-9/10"}), "which bytes"),
        (lambda request: request.answer(206, b"1234", {"Content-Range": "bytes 0-3/9000"}), "other bytes"),
        (lambda request: "=-" not in request.headers["Range"] and request.answer(404), "changed"),
    ],
)
def test_ranges_are_checked(server, refuses, fault, words):
    store("in.zarr", shards=(4, 8, 8))
    server.fault = lambda request: request.headers["Range"] and fault(request)
    refuses(f"{server.url}/in.zarr", words)


def test_a_bucket_may_forbid_the_documents_that_it_lacks_but_no_chunk(server, reads, refuses):
    image("in.zarr")
    server.fault = lambda request: not Path(request.name[1:]).exists() and request.answer(403)
    reads(f"{server.url}/in.zarr", PLANE, "yx")
    Path("in.zarr/0/0.0").unlink()
    refuses(f"{server.url}/in.zarr", "answered 403")


def test_a_redirection_stays_on_the_host_and_has_no_credentials(server, reads, refuses):
    expected = store("new.zarr")

    def redirect(target):
        server.fault = lambda request: (
            "old" in request.name and request.answer(302, b"", {"Location": target(request.name)})
        )

    redirect(lambda name: name.replace("old", "new"))
    reads(f"{server.url}/old.zarr", expected, "zyx")
    server.log.clear()
    for url in server.url.replace("//", f"//me:{SECRET}@") + "/old.zarr", f"{server.url}/old.zarr?key={SECRET}":
        assert SECRET not in refuses(url, "no credential follows")
    assert not any("new" in name for name, _ in server.log)
    redirect(lambda name: name)
    refuses(f"{server.url}/old.zarr", "more than 5 times")
    redirect(lambda name: Path("new.zarr/zarr.json").resolve().as_uri())
    refuses(f"{server.url}/old.zarr", "another protocol")
    with Server() as other:
        redirect(lambda name: other.url + name.replace("old", "new"))
        refuses(f"{server.url}/old.zarr", f"redirects to '{other.url}'")
        assert other.log == []


def test_no_document_leads_to_another_host_or_to_a_local_file(server, refuses):
    store("private.zarr")
    with Server() as other:
        outside = [f"{other.url}/private.zarr/full", Path("private.zarr/full").resolve(), "../private.zarr/full"]
        for number, path in enumerate([*outside, other.url[5:], "%2e%2e/private.zarr/full"]):
            store(f"{number}.zarr", multiscale={"datasets": [{"path": str(path)}]})
            for name in f"{server.url}/{number}.zarr", f"{number}.zarr":
                refuses(name, f"{number}.zarr")
        Path("in.nhdr").write_text(
            f"NRRD0004\ntype: uchar\ndimension: 1\nsizes: 2\nencoding: raw\ndata file: {other.url}/x\n"
        )
        refuses("in.nhdr", "data file")
        assert other.log == []
    assert all(re.match(r"/\d\.zarr/", name) and "/../" not in name for name, _ in server.log)


def test_credentials_are_sent_and_never_shown(server, tamis):
    store("in.zarr")
    url = server.url.replace("//", f"//me:{SECRET}@") + f"/in.zarr?sig={SECRET}"
    shown = [tamis("info", url), tamis("info", "--json", url), tamis("stats", url, url, "both.csv")]
    shown += [tamis("convert", url, "--output-dir", "out", "--verbose")]
    shown += [tamis("convert", "a", "b", url, status=2), tamis("add", "in.zarr", "c.npy", f"--by={url}")]
    assert all(request.path.endswith(f"?sig={SECRET}") for request in server.requests)
    assert {request.headers["Authorization"] for request in server.requests} == {
        "Basic " + b64encode(f"me:{SECRET}".encode()).decode()
    }
    server.fault = lambda request: request.answer(401, f"<Error><Code>{SECRET}</Code></Error>".encode())
    shown += [tamis("info", url, url, status=1), tamis("convert", url, "--output-dir", "out", status=1)]
    assert not any(SECRET in result.stdout + result.stderr for result in shown)
    assert SECRET not in Path("both.csv").read_text()
    assert os.listdir("out") == ["in.zarr"]


def is_signed(request):
    """By version 4 of Amazon's signature."""
    stated = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=me/(.*), ?SignedHeaders=(.*), ?Signature=(.*)", request.headers["Authorization"]
    )
    scope, names, signature = stated.groups()
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = "\n".join(["GET", request.path, "", headers, names, hashlib.sha256().hexdigest()])
    words = ["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    key = f"AWS4{SECRET}".encode()
    for part in *scope.split("/"), "\n".join(words):
        key = hmac.digest(key, part.encode(), "sha256")
    needed = {"host", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token"}
    return key.hex() == signature and scope.endswith("/eu-west-2/s3/aws4_request") and needed <= set(names.split(";"))


def test_s3_is_unsigned_without_keys_and_signed_with_them(server, reads, refuses, monkeypatch):
    expected = store("bucket/a b+c.zarr", shards=(4, 8, 8))
    with Server() as other:
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", other.url)
        reads("s3://bucket/a b+c.zarr", expected, "zyx")
        assert other.log == []
    assert not any(request.headers["Authorization"] for request in server.requests)

    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "me")
    refuses("s3://bucket/a b+c.zarr", "set both", status=2)
    for name, value in {"SECRET_ACCESS_KEY": SECRET, "SESSION_TOKEN": "t0ken", "REGION": "eu-west-2"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    page = b"<Error><Code>SignatureDoesNotMatch</Code><CanonicalRequest>t0ken</CanonicalRequest></Error>"
    server.fault = lambda request: not is_signed(request) and request.answer(403, page)
    reads("s3://bucket/a b+c.zarr", expected, "zyx")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "t0ken" not in refuses("s3://bucket/a b+c.zarr", "403 (SignatureDoesNotMatch)")
    assert SECRET not in refuses(f"s3://me:{SECRET}/x@bucket/a.zarr", "AWS_ACCESS_KEY_ID", status=2)
    server.fault = lambda request: request.answer(301, b"", {"x-amz-bucket-region": "us-west-1"})
    refuses("s3://bucket/a b+c.zarr", "set AWS_REGION to the bucket's, which is 'us-west-1'")
    server.fault = lambda request: request.headers["Authorization"] and request.answer(403)
    monkeypatch.setenv("AWS_NO_SIGN_REQUEST", "1")
    reads("s3://bucket/a b+c.zarr", expected, "zyx")


@pytest.mark.usefixtures("server")
def test_https_checks_the_certificate(reads, refuses, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate -subj /CN=test"
    subprocess.run(
        ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate", "key")
    image("in.zarr")
    with Server(tls) as secure:
        refuses(f"{secure.url}/in.zarr", "not trusted")
        monkeypatch.setenv("CURL_CA_BUNDLE", "certificate")
        reads(f"{secure.url}/in.zarr", PLANE, "yx")


def test_libcurl_is_loaded_only_for_a_url(server, tamis):
    image("in.zarr")
    loads = lambda name: "libcurl" in tamis("info", name, env={**os.environ, "LD_DEBUG": "files"}).stderr  # noqa: E731
    assert [loads("in.zarr"), loads(f"{server.url}/in.zarr")] == [False, True]
