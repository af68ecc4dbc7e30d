"""The log on the volume, in two files. Each line begins with a time that no other line has."""

import queue
import threading
import time
from contextlib import suppress
from pathlib import Path

FILE_BYTES = 8 * 2**20
WAITING_BATCHES = 64


def _stamp(microseconds: int) -> bytes:
    seconds, rest = divmod(microseconds, 10**6)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{rest:06}Z".encode()


class KeptLog:
    """A disk that is full or hangs loses lines, and never holds up whoever prints them."""

    def __init__(self, directory: Path) -> None:
        self._current = directory / "current.log"
        self._next_microsecond = 0
        self._waiting: queue.Queue[bytes] = queue.Queue(WAITING_BATCHES)
        threading.Thread(target=self._keep_writing, daemon=True).start()

    def add(self, lines: list[bytes]) -> None:
        first = max(time.time_ns() // 1000, self._next_microsecond)
        self._next_microsecond = first + len(lines)
        with suppress(queue.Full):
            self._waiting.put_nowait(b"".join(b"%s %s\n" % (_stamp(at), line) for at, line in enumerate(lines, first)))

    def _keep_writing(self) -> None:
        while text := self._waiting.get():
            with suppress(OSError):
                self._current.parent.mkdir(mode=0o700, exist_ok=True)
                if self._current.exists() and self._current.stat().st_size + len(text) > FILE_BYTES:
                    self._current.replace(self._current.with_name("earlier.log"))
                with self._current.open("ab") as file:
                    file.write(text)
