"""Serves the server's metrics while the group asks for them.

The exporter listens on loopback alone, since it would send its password to any target that a request names.
"""

import os
import secrets
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

from howdah_redis.paths import SOCKET

PORT = 9121
INNER = "127.0.0.1:9122"
USER = "howdah-metrics"
RULES = "+ping +info +client|setname +slowlog|len +latency|latest +latency|histogram"
RESTART_EVERY_SECONDS = 5


class _Metrics(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        try:
            is_known = self.path == "/metrics"
            body = (
                build_opener(ProxyHandler({})).open(f"http://{INNER}/metrics", timeout=10).read() if is_known else b""
            )
            self.send_response_only(200 if is_known else 404)
        except OSError:
            body = b""
            self.send_response_only(503)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)


class Exporter:
    def __init__(self) -> None:
        self._password = secrets.token_hex()
        self.users: dict[str, list[str]] = {USER: ["on", f">{self._password}", *RULES.split()]}
        self._process: subprocess.Popen[bytes] | None = None
        self._server: ThreadingHTTPServer | None = None
        self._started_at = 0.0

    def keep(self, is_wanted: bool) -> None:
        if is_wanted:
            self._start()
        elif self._server and self._process:
            self._process.kill()
            self._process.wait()
            self._server.shutdown()
            self._server.server_close()
            self._server = self._process = None

    def _start(self) -> None:
        if not self._server:
            self._server = ThreadingHTTPServer(("", PORT), _Metrics)
            threading.Thread(target=self._server.serve_forever, daemon=True).start()
        if self._process and (
            self._process.poll() is None or time.monotonic() - self._started_at < RESTART_EVERY_SECONDS
        ):
            return
        options = [
            f"--redis.addr=unix://{SOCKET}",
            f"--web.listen-address={INNER}",
            "--config-command=-",
            "--redis-only-metrics",
        ]
        login = {"REDIS_USER": USER, "REDIS_PASSWORD": self._password}
        self._process = subprocess.Popen(["prometheus-redis-exporter", *options], env=os.environ | login)
        self._started_at = time.monotonic()
