"""Sends the backlog to one repository, at that repository's own pace."""

import threading
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from howdah import ownership, stray_wal, wal
from howdah.archiving import backlog, holes, leftovers
from howdah.archiving.batch import MOST_FILES, Batch
from howdah.catalog import PROGRESS, Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import DATA, LEFTOVERS, WAL
from howdah.repository import Repository

PATIENCE_SECONDS = 15
REST_SECONDS = 10
FAILING_SECONDS = 300
# With the patience, far less than another cluster waits before it takes the archive over.
VERIFY_SECONDS = 10


def _follows(earlier: str, segment: Path) -> bool:
    size = segment.stat().st_size
    return bool(earlier == wal.segment_holding(wal.start_of(segment.name, size) - 1, int(segment.name[:8], 16), size))


def _is_inherited(segment: Path) -> bool:
    """A standby's copy may lack the padding after a switch. PostgreSQL then archives it again after a promotion."""
    return any(wal.timeline_of(file.name) > wal.timeline_of(segment.name) for file in WAL.glob("*.history"))


def _first_run(segments: list[Path]) -> list[Path]:
    run = segments[:1]
    for earlier, segment in pairwise(segments[:MOST_FILES]):
        if earlier.parent != segment.parent or not _follows(earlier.name, segment):
            break
        run.append(segment)
    return run


class Sender:
    def __init__(self, described: Json, changed: threading.Condition, on_recovery: Callable[[], None]) -> None:
        """`changed` guards all that other threads read, and is notified when that changes."""
        self.repository = Repository(described, PATIENCE_SECONDS)
        self._jobs = 1
        # The names that are stored, or given up.
        self.settled: set[str] = set()
        self.failure: Failure | None = None
        self.attempts = 0
        self.concluded_at = self._worked_at = time.monotonic()
        self.dropped = 0
        self.is_busy = False
        self._changed, self._on_recovery = changed, on_recovery
        self._last = ""
        self._batch: Batch | None = None
        self._is_retired = self._is_interrupted = self._is_for_this_data = False
        self._woken, self._rested = threading.Event(), threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def keeps_wal(self) -> bool:
        return bool(self.repository.described.get("whenBehind") == "keep")

    @property
    def is_worth_waiting_for(self) -> bool:
        return self.keeps_wal or not self.failure or time.monotonic() - self._worked_at < FAILING_SECONDS

    def use(self, described: Json, jobs: int) -> None:
        self._jobs = jobs
        if described != self.repository.described:
            self.repository = Repository(described, PATIENCE_SECONDS)
            self._rested.set()

    def unsettled(self, files: list[Path]) -> list[Path]:
        return [file for file in files if file.name not in self.settled]

    def wake(self) -> None:
        self._woken.set()

    def try_again(self) -> None:
        self._rested.set()
        self.wake()

    def interrupt(self) -> None:
        """After this it reads none of the files that it had chosen, and chooses again."""
        with self._changed:
            self._is_interrupted = True
            if self._batch:
                self._batch.stop()

    def give_up(self, files: list[Path]) -> None:
        with self._changed:
            self.interrupt()
            self.dropped += sum(map(backlog.is_segment, files))
            self._settle(files)

    def retire(self) -> None:
        self._is_retired = True
        self.interrupt()
        self.try_again()

    def _settle(self, files: list[Path]) -> None:
        with self._changed:
            self.settled.update(file.name for file in files)
            self._changed.notify_all()

    def _choose(self) -> list[Path]:
        with self._changed:
            self._is_interrupted = False
            self._rested.clear()
            return [] if self._is_retired else self.unsettled(backlog.files())

    def _run(self) -> None:
        while not self._is_retired and self._woken.wait():
            self.is_busy = True
            self._woken.clear()
            while files := self._choose():
                failure = self._attempt(files)
                if not self._is_interrupted:
                    self._conclude(failure)
                    self._rested.wait(REST_SECONDS if failure else 0)
            self._conclude(None)
            self.is_busy = False

    def _attempt(self, files: list[Path]) -> Failure | None:
        try:
            self._send_some(files)
        except Failure as failure:
            return failure
        except Exception as error:
            return self.repository.failure("RepositoryError", repr(error))
        return None

    def _conclude(self, failure: Failure | None) -> None:
        with self._changed:
            before, self.failure = self.failure, failure
            self.attempts += 1
            self.concluded_at = time.monotonic()
            if not (before and failure):
                self._worked_at = self.concluded_at
            self._changed.notify_all()
        if failure and str(failure) != str(before):
            print(f"howdah: {failure}", flush=True)
        if before and not failure:
            self._on_recovery()

    def _send_some(self, files: list[Path]) -> None:
        ownership.verify(self.repository)
        if not self._is_for_this_data:
            ownership.verify_data(self.repository)
            self._is_for_this_data = True
        # PostgreSQL waits for a history before any segment.
        if others := [file for file in files if not backlog.is_segment(file)]:
            for file in others:
                self._send_shared([file])
                self._settle([file])
        elif files[0].parent == LEFTOVERS:
            self._send_leftovers(files)
        elif not self._last and (stored := self._stored_earlier(files)):
            self._settle(stored)
        else:
            self._send_segments(_first_run(files))

    def _stored_earlier(self, segments: list[Path]) -> list[Path]:
        """After a restart, the backlog may have much that waits only for another repository."""
        if len(segments) == 1:
            return []
        whole_to = (self.repository.read(PROGRESS) or {}).get("wal", "")
        vouched = [file for file in segments if file.name <= whole_to]
        return vouched and list(filter(Catalog(self.repository).archive().has_same, vouched))

    def _send_leftovers(self, files: list[Path]) -> None:
        run = _first_run(files)
        size = run[0].stat().st_size
        try:
            belongs = leftovers.belongs_in(self.repository, wal.timeline_of(run[0].name))
        except Failure:
            # It is the primary again, and the one to send that history.
            if own := [file for file in files if file.parent != LEFTOVERS]:
                return self._send_segments(_first_run(own))
            raise
        if belongs:
            self._store(run, may_differ=True, on_stored=lambda stored: self._settle(stored[: len(run) - 1]))
        if all(file.parent != LEFTOVERS for file in files[len(run) :]):
            holes.forget_filled_gaps(self.repository, size)
        self._settle(run)

    def _send_shared(self, files: list[Path]) -> None:
        """For files that another member may have sent too, as each promotion within one segment makes a .partial."""
        self._admit(files[0])
        self._store(files, may_differ=True)

    def _send_segments(self, run: list[Path]) -> None:
        if not _follows(self._last, run[0]):
            holes.close_before(self.repository, run[0], self._send_shared)
        self._admit(run[0])
        closed, noted_at = {file.name: file.stat().st_mtime for file in run}, time.monotonic()

        def acknowledge(stored: list[Path]) -> None:
            nonlocal noted_at
            last = stored[-1].name
            if stored == run or time.monotonic() - noted_at > VERIFY_SECONDS:
                self._note_progress(last, closed[last])
                noted_at = time.monotonic()
            with self._changed:
                self._last = last
                self.dropped = self.dropped if self._is_interrupted else 0
                self._settle(stored)
            if self.failure:
                self._conclude(None)

        self._store(run, may_differ=_is_inherited(run[0]), on_stored=acknowledge)

    def _admit(self, file: Path) -> None:
        if file.name[:8] != self._last[:8]:
            stray_wal.admit(self.repository, file.name)

    def _note_progress(self, segment: str, closed: float) -> None:
        """Says up to when the archive is complete, which its last commit cannot."""
        if (DATA / "postmaster.pid").exists() and not stray_wal.has_successor(self.repository, segment):
            self.repository.write(PROGRESS, {"wal": segment, "closed": closed})

    def _store(
        self, files: list[Path], may_differ: bool, on_stored: Callable[[list[Path]], None] | None = None
    ) -> None:
        with self._changed:
            if self._is_interrupted:
                raise InterruptedError
            self._batch = batch = Batch(self.repository, files, self._jobs, may_differ)
        try:
            count, verified_at = 0, time.monotonic()
            while count < len(files):
                time.sleep(0.02)
                if time.monotonic() - verified_at > VERIFY_SECONDS:
                    ownership.verify(self.repository)
                    verified_at = time.monotonic()
                if len(stored := batch.stored()) > count and on_stored:
                    on_stored(stored)
                count = len(stored)
        finally:
            with self._changed:
                batch.stop()
                self._batch = None
