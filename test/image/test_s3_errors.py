"""Case 76: a server of this test's own refuses each request, and quotes the credentials as it does so."""

from http.server import BaseHTTPRequestHandler

import pytest

from support.flaky_s3 import tls_server
from support.instance import failure
from support.repository import in_s3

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
    with tls_server(Quoting, tmp_path) as server:
        yield server


def test_no_credential_reaches_a_message_or_the_log(new_cluster, server):
    cluster = new_cluster(in_s3(s3={"endpoint": server.endpoint}))
    cluster.secrets |= {"s3": KEYS, "s3-ca": {"ca.crt": server.ca}}
    copy = cluster.instance()
    message = failure(copy.restore())
    assert "Bad credentials" in message
    assert "s3cr3t" not in message + copy.log()
