"""A way to the S3 server on which requests fail."""

import http.client
import random
import socket
import ssl
import struct
import subprocess
import threading
from collections import Counter
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.repository import S3, S3_NAME

FAULTS = ("503", "reset before the answer", "reset in the answer")


@contextmanager
def tls_server(handler, folder):
    """On the loopback, under the S3 server's name, with its `endpoint` and `ca`."""
    key, certificate = folder / "key", folder / "certificate"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={S3_NAME}".split()
    names = ["-addext", f"subjectAltName=DNS:{S3_NAME}"]
    subprocess.run([*request, *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.endpoint, server.ca = f"https://{S3_NAME}:{server.server_port}", certificate.read_text()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class Flaky(BaseHTTPRequestHandler):
    """One request in twenty fails, and so does the first download of each file that is named in `to_break`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    chance = random.Random(19)
    struck = Counter()
    to_break = set()
    upstream = ssl.create_default_context(cafile=S3 / "ca.crt")
    upstream.verify_flags &= ~ssl.VERIFY_X509_STRICT

    def _fault(self):
        for part in list(self.to_break):
            if self.command == "GET" and part in self.path.partition("?")[0]:
                self.to_break.discard(part)
                return FAULTS[2]
        return self.chance.choice(FAULTS) if self.chance.random() < 1 / 20 else None

    def relay(self):
        body, fault = self.rfile.read(int(self.headers.get("content-length", 0))), self._fault()
        self.struck[fault] += 1
        if fault == "503":
            return self.send_error(503, "Slow Down")
        with closing(http.client.HTTPSConnection(S3_NAME, context=self.upstream)) as s3:
            s3.request(self.command, self.path, body, dict(self.headers))
            answer = s3.getresponse()
            data = answer.read()
        if fault != FAULTS[1]:
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in ("transfer-encoding", "content-length"):
                    self.send_header(name, value)
            self.send_header("content-length", answer.getheader("content-length", len(data)))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if fault else data)
        if fault:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass
