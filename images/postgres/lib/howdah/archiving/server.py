"""The archiver's process. Its first client starts it, and it ends once it has had nothing to do for a while."""

import fcntl
import json
import os
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer

from howdah.account import become_postgres
from howdah.archiving.archiver import Archiver
from howdah.archiving.client import SOCKET
from howdah.paths import OUTPUT, RUN

# More than archive_timeout, so a database that takes writes keeps one process.
IDLE_SECONDS = 150
TEND_SECONDS = 0.5
archiver = Archiver()


class Request(StreamRequestHandler):
    asked_at = time.monotonic()

    def handle(self) -> None:
        verb, _, subject = self.rfile.readline().decode().strip().partition(" ")
        answer = "done"
        if verb in ("report", "retry"):
            answer = json.dumps(archiver.report(subject, try_again=verb == "retry"))
        else:
            Request.asked_at = time.monotonic()
            if verb == "push":
                answer = "{} {}".format(*archiver.await_file(subject))
            else:
                archiver.choose_again()
        with suppress(ConnectionError):
            self.wfile.write(answer.encode())


def serve() -> None:
    Path(SOCKET).unlink(missing_ok=True)
    server = ThreadingUnixStreamServer(SOCKET, Request)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=[None], daemon=True).start()
    while time.monotonic() - Request.asked_at < IDLE_SECONDS:
        time.sleep(TEND_SECONDS)
        try:
            if archiver.tend():
                Request.asked_at = time.monotonic()
        except OSError:
            traceback.print_exc()


if __name__ == "__main__":
    with (RUN / "archiver.lock").open("a") as lock, suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The data directory may be replaced.
        os.chdir("/")
        become_postgres()
        with suppress(OSError):
            sys.stdout = sys.stderr = OUTPUT.open("a", buffering=1)
        serve()
