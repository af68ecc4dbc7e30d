"""Patroni looks once a second whether PostgreSQL has stopped, started or been promoted, while clients wait.

These look more often in the first second. What Patroni decides, and on what grounds, stays as it is.
"""

import time
from collections.abc import Iterator
from contextlib import suppress

import patroni.postgresql
import patroni.postgresql.postmaster
from patroni.postgresql import STATE_REJECT, Postgresql
from patroni.postgresql.postmaster import PostmasterProcess
from psutil import TimeoutExpired

from howdah.postmaster import launch

EAGER_SECONDS = 1
signal_stop = PostmasterProcess.signal_stop
wait_for_startup = Postgresql.wait_for_startup


def eager_polls(timeout: float) -> Iterator[None]:
    started = time.monotonic()
    while time.monotonic() - started < timeout:
        yield
        time.sleep(0.05 if time.monotonic() - started < EAGER_SECONDS else 1)


def signal_stop_and_watch(postmaster: PostmasterProcess, *arguments: str) -> bool | None:
    outcome = signal_stop(postmaster, *arguments)
    if outcome is None:
        with suppress(TimeoutExpired):
            postmaster.wait(EAGER_SECONDS)
    return outcome


def watch_startup(server: Postgresql, timeout: float = 0) -> bool | None:
    for _ in eager_polls(EAGER_SECONDS):
        if server.pg_isready() != STATE_REJECT:
            break
    return wait_for_startup(server, timeout)


patroni.postgresql.polling_loop = eager_polls
patroni.postgresql.postmaster.pg_ctl_start = launch
PostmasterProcess.signal_stop = signal_stop_and_watch
Postgresql.wait_for_startup = watch_startup
