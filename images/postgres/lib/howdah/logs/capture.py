"""Sends all that this process and its children print through the relay."""

import atexit
import fcntl
import os
import subprocess
import termios
import time
from pathlib import Path

# The shell keeps the pipe open, so nothing that prints notices if the relay is killed.
RELAY = 'until python3 -m howdah.logs.relay "$@"; do sleep 1; done'
PATIENCE_SECONDS = 5


def capture_output(*keep_in: Path) -> None:
    reading, writing = os.pipe()
    subprocess.Popen(["sh", "-c", RELAY, "sh", *keep_in], stdin=reading, start_new_session=True)
    for stream in (1, 2):
        os.dup2(writing, stream)
    os.close(reading)
    os.close(writing)
    os.environ["HOWDAH_HAS_RELAY"] = "1"
    atexit.register(await_relay)


def await_relay() -> None:
    """The container ends with its main process, whose last words say why."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def await_empty_pipe() -> None:
        while any(fcntl.ioctl(2, termios.FIONREAD, bytes(4))) and time.monotonic() < deadline:
            time.sleep(0.005)

    if os.environ.get("HOWDAH_HAS_RELAY"):
        await_empty_pipe()
        # The relay prints no NUL, and reads this one only once it has printed what came before.
        if time.monotonic() < deadline:
            os.write(2, b"\0")
        await_empty_pipe()
