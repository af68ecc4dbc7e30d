"""Shows that work goes on, where the program that does it says nothing until it ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from howdah.periodic import every
from howdah.task import Task

EVERY_SECONDS = 15
# More than a server reads and writes while it only waits.
STEP_MIB = 16


def _bytes_by_process() -> dict[int, int]:
    """A server that the task has started is no longer its child, but has its mark in the environment."""
    marked = [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("HOWDAH_TASK")]
    found = {}
    for parent in (psutil.Process(), *marked):
        with suppress(psutil.Error):
            for process in parent.children(recursive=True):
                counters = process.io_counters()
                found[process.pid] = counters.read_chars + counters.write_chars
    # Measuring reads /proc.
    found.pop(os.getpid(), None)
    return found


@contextmanager
def measuring(task: Task, message: str) -> Iterator[None]:
    """Says the message, and in time adds how much the task's programs have read and written."""
    task.say(message)
    seen: dict[int, int] = {}

    def measure() -> None:
        seen.update(_bytes_by_process())
        if mebibytes := sum(seen.values()) // 2**20 // STEP_MIB * STEP_MIB:
            task.say(f"{message}, with {mebibytes} MiB read and written")

    with every(EVERY_SECONDS, measure):
        yield
