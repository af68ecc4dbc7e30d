"""Patroni keeps its one connection, and so would never learn that no new one opens, or that the disk is full."""

import os
import threading
import time
from contextlib import suppress

import psutil
from patroni.ha import Ha

from howdah.files import Json
from howdah.logs.capture import await_relay
from howdah.write_check import check

EVERY_SECONDS = 5
HUNG_SECONDS = 30
initialize = Ha.__init__


class Checker:
    """Publishes `writeCheck` in the member's record, and kills a postmaster that hangs."""

    def __init__(self, ha: Ha) -> None:
        self._ha = ha
        self._last: Json = {}
        self._switches: object = None
        self._ran_at = time.monotonic()
        self.published: Json = {}

    def run(self) -> None:
        while True:
            time.sleep(EVERY_SECONDS)
            try:
                self._check()
            except Exception as error:
                print(f"howdah: the write check failed: {error!r}", flush=True)

    def _check(self) -> None:
        found = check() if self._ha.state_handler.state == "running" else {}
        # One refusal may be a moment's, so it takes two to count.
        if found != self.published and ("refusal" not in found or "refusal" in self._last):
            self.published = found
            self._ha.wakeup()
        self._last = found
        postmaster = self._ha.state_handler.is_running()
        # In maintenance, it may be under a debugger.
        with suppress(psutil.NoSuchProcess):
            if not postmaster or self._ha.is_paused() or not self._hangs(postmaster, found):
                self._ran_at = time.monotonic()
            elif time.monotonic() - self._ran_at > HUNG_SECONDS:
                kill(postmaster)

    def _hangs(self, postmaster: psutil.Process, found: Json) -> bool:
        # One that starts or stops gets no connection to wake it, and may rightly sleep for long.
        if not found:
            return bool(postmaster.status() == psutil.STATUS_STOPPED)
        return "slots" not in found and not self._has_run(postmaster)

    def _has_run(self, postmaster: psutil.Process) -> bool:
        """Each connection wakes it. One that is only slow runs, or waits for a CPU."""
        before, self._switches = self._switches, (postmaster.pid, postmaster.num_ctx_switches())
        return before != self._switches or postmaster.status() == psutil.STATUS_RUNNING


def kill(postmaster: psutil.Process) -> None:
    """Patroni then treats it as a crash, which loses no commit."""
    print(f"howdah: killing PostgreSQL, whose postmaster has not run for {HUNG_SECONDS} s", flush=True)
    for process in (*postmaster.children(recursive=True), postmaster):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    _, alive = psutil.wait_procs([postmaster], timeout=EVERY_SECONDS)
    if alive:
        print("howdah: ending the container, since the postmaster is stuck in the kernel", flush=True)
        await_relay()
        os._exit(1)


def initialize_with_checker(ha: Ha, *arguments: object) -> None:
    initialize(ha, *arguments)
    checker, touch_member = Checker(ha), ha.dcs.touch_member
    ha.dcs.touch_member = lambda data: touch_member(data | {"writeCheck": checker.published})
    threading.Thread(target=checker.run, daemon=True).start()


Ha.__init__ = initialize_with_checker
