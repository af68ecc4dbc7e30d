"""Processes that outlive the one that started them."""

import os
from collections.abc import Callable
from contextlib import suppress


def fork_detached() -> bool:
    """True in the child. An exec in a container ends only when nothing holds its streams."""
    if os.fork():
        return False
    os.setsid()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return True


def kill_by_argument(matches: Callable[[str], bool]) -> None:
    import psutil

    for process in psutil.process_iter(["cmdline"]):
        if any(map(matches, process.info["cmdline"] or [])):
            with suppress(psutil.NoSuchProcess):
                process.kill()
