"""A postmaster that is told to stop just after a crash may wait for its checkpointer for good, and Patroni for it."""

import signal
import threading
import time
from contextlib import suppress
from subprocess import CalledProcessError

import psutil
from patroni.postgresql.postmaster import PostmasterProcess

from howdah import volume

EVERY_SECONDS = 2
# A standby's control file shows no crash, so time must tell. An immediate shutdown only makes it replay more WAL.
STANDBY_SECONDS = 60
signal_stop = PostmasterProcess.signal_stop


def end_if_crashed(postmaster: PostmasterProcess) -> None:
    """No clean shutdown can come of it, so an immediate one loses nothing."""
    started = time.monotonic()
    time.sleep(EVERY_SECONDS)
    while postmaster.is_running():
        with suppress(CalledProcessError, psutil.NoSuchProcess):
            state = volume.control_data().get("Database cluster state")
            is_overdue = time.monotonic() - started > STANDBY_SECONDS
            if state == "in crash recovery" or (state == "in archive recovery" and is_overdue):
                print(f"howdah: PostgreSQL is still {state}, so it is stopped without a checkpoint", flush=True)
                postmaster.send_signal(signal.SIGQUIT)
                return
        time.sleep(EVERY_SECONDS)


def signal_stop_and_follow(postmaster: PostmasterProcess, mode: str, *arguments: str) -> bool | None:
    outcome: bool | None = signal_stop(postmaster, mode, *arguments)
    if outcome is None and mode != "immediate":
        threading.Thread(target=end_if_crashed, args=(postmaster,), daemon=True).start()
    return outcome


PostmasterProcess.signal_stop = signal_stop_and_follow
