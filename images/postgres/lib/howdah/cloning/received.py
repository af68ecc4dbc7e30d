"""Streams WAL for a new clone, which does not stream by itself until it has replayed all that came with the copy.

A slot alone would hold that WAL only up to max_slot_wal_keep_size.
"""

import os
import shutil
import subprocess
import time

from howdah.paths import RECEIVED
from howdah.processes import kill_by_argument

LEAST_FREE_SHARE = 0.1
# The slot moves only when the primary is told what has arrived.
PROMPTLY = "--status-interval=1"


def start(primary: str, slot: str) -> None:
    end()
    RECEIVED.mkdir(mode=0o700)
    command = ["pg_receivewal", f"--dbname={primary}", f"--slot={slot}", f"--directory={RECEIVED}", "--no-loop"]
    receiver = subprocess.Popen([*command, "--no-password", PROMPTLY], stdin=subprocess.DEVNULL, start_new_session=True)
    while receiver.poll() is None and not any(RECEIVED.iterdir()):
        time.sleep(0.05)


def _stop_receiving() -> None:
    kill_by_argument(lambda argument: argument == f"--directory={RECEIVED}")


def end() -> None:
    if RECEIVED.exists():
        _stop_receiving()
        shutil.rmtree(RECEIVED, ignore_errors=True)


def take(name: str, path: str) -> bool:
    """Once PostgreSQL asks for a segment that is not whole yet, the slot is left to it."""
    if not RECEIVED.exists():
        return False
    disk = shutil.disk_usage(RECEIVED)
    if disk.free < LEAST_FREE_SHARE * disk.total:
        _stop_receiving()
    if (RECEIVED / name).exists():
        shutil.move(RECEIVED / name, path)
        return True
    # An earlier one came with the copy.
    if name[8:] >= min((each[8:24] for each in os.listdir(RECEIVED) if not each.endswith(".history")), default=""):
        end()
    return False
