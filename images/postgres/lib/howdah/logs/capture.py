"""Sends all that this process and its children print through the relay."""

import fcntl
import os
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

# The shell keeps the pipe open, so nothing that prints notices if the relay is killed.
RELAY = 'until python3 -m howdah.logs.relay "$@"; do sleep 1; done'
PATIENCE_SECONDS = 1
WRITE_SECONDS = 0.03


def capture_output(*keep_in: Path) -> None:
    reading, writing = os.pipe()
    subprocess.Popen(["sh", "-c", RELAY, "sh", *keep_in], stdin=reading, start_new_session=True)
    for stream in (1, 2):
        os.dup2(writing, stream)
    os.close(reading)
    os.close(writing)


def await_relay() -> None:
    """The container ends with its main process, whose last words say why."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with suppress(OSError):
        while any(fcntl.ioctl(2, termios.FIONREAD, bytes(4))) and time.monotonic() < deadline:
            time.sleep(0.005)
    time.sleep(WRITE_SECONDS)
