"""Case 76: a server of this test's own refuses each request, and quotes the credentials as it does so."""

import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from support.instance import failure
from support.repository import S3_NAME, in_s3

KEYS = {"AWS_ACCESS_KEY_ID": "AKIAs3cr3t", "AWS_SECRET_ACCESS_KEY": "s3cr3t/key+", "AWS_SESSION_TOKEN": "s3cr3t=="}


class Quoting(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def refuse(self):
        body = f"<Error><Code>InvalidToken</Code><CanonicalRequest>{self.headers}</CanonicalRequest></Error>".encode()
        quoted = [self.headers["authorization"], self.headers["x-amz-security-token"], KEYS["AWS_SECRET_ACCESS_KEY"]]
        self.send_response(400, f"Bad credentials {' '.join(quoted)}")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = refuse


@pytest.fixture
def server(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={S3_NAME}".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Quoting) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(endpoint=f"https://{S3_NAME}:{server.server_port}", ca=certificate.read_text())
        server.shutdown()


def test_no_credential_reaches_a_message_or_the_log(new_cluster, server):
    cluster = new_cluster(in_s3(s3={"endpoint": server.endpoint}))
    cluster.secrets |= {"s3": KEYS, "s3-ca": {"ca.crt": server.ca}}
    copy = cluster.instance()
    message = failure(copy.restore())
    assert "Bad credentials" in message
    assert "s3cr3t" not in message + copy.log()
