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
signal_stop = PostmasterProcess.signal_stop


def end_if_crashed(postmaster: PostmasterProcess) -> None:
    """No clean shutdown can come of it, so an immediate one loses nothing."""
    time.sleep(EVERY_SECONDS)
    while postmaster.is_running():
        with suppress(CalledProcessError, psutil.NoSuchProcess):
            if volume.control_data().get("Database cluster state") == "in crash recovery":
                print("howdah: PostgreSQL has crashed, so it is stopped without a checkpoint", flush=True)
                postmaster.send_signal(signal.SIGQUIT)
                return
        time.sleep(EVERY_SECONDS)


def signal_stop_and_follow(postmaster: PostmasterProcess, mode: str, *arguments: str) -> bool | None:
    outcome: bool | None = signal_stop(postmaster, mode, *arguments)
    if outcome is None and mode != "immediate":
        threading.Thread(target=end_if_crashed, args=(postmaster,), daemon=True).start()
    return outcome


PostmasterProcess.signal_stop = signal_stop_and_follow
