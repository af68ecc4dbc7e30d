"""The one process in a container that works on the import, and the files by which it is asked and answers."""

import fcntl
import os
import signal
import time
from contextlib import suppress
from typing import IO

from howdah.files import Json, read_json, write_json
from howdah.paths import RUN

REQUEST = RUN / "import/request.json"
REPORT = RUN / "import/report.json"
PID = RUN / "import/worker.json"
LOCK = RUN / "import.lock"


def claim() -> IO[str] | None:
    """It is this process's, and its children's, for as long as the file is open."""
    lock = LOCK.open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def announce() -> None:
    write_json(PID, {"group": os.getpgrp()})


def replace() -> IO[str]:
    """Kills whoever works on it, with the programs that it runs."""
    while not (lock := claim()):
        with suppress(ProcessLookupError, KeyError):
            os.killpg(read_json(PID)["group"], signal.SIGKILL)
        time.sleep(0.05)
    PID.unlink(missing_ok=True)
    REPORT.unlink(missing_ok=True)
    return lock


def tell(report: Json) -> None:
    write_json(REPORT, {name: value for name, value in report.items() if value is not None})
