"""Keeps a sender for each repository, tells PostgreSQL what all of them have, and guards the disk."""

import os
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import psycopg2

from howdah.archiving import backlog
from howdah.archiving.sender import Sender
from howdah.files import Json, write_json
from howdah.paths import DATA, LAST_STOP, LEFTOVERS, LEFTOVERS_STATE, WAL_DISK
from howdah.repository import jobs, remotes
from howdah.sql import query

# PostgreSQL takes this for a signal, and ends its archiver at once. After any lower code it would try twice more.
LEAVE = 143
# A shutdown waits this long for so many segments, which are all that an idle database has.
STOP_SECONDS = 3
STOP_SEGMENTS = 2
LAST_STOP_SECONDS = 600
RETRY_SECONDS = 5
# A repository that works has this many on their way. If the disk is full then, it is not for them.
USUAL_SEGMENTS = 4
TREND_SECONDS = 300
LEAST_TREND_SECONDS = 10


def _tell_postgres(statement: str) -> None:
    def tell() -> None:
        with suppress(psycopg2.Error):
            query(statement)

    threading.Thread(target=tell, daemon=True).start()


def _wake_postgres() -> None:
    """After a few failures PostgreSQL's archiver sleeps for a minute."""
    _tell_postgres("SELECT pg_reload_conf()")


def _is_stopping() -> bool:
    with suppress(FileNotFoundError):
        return "\nstopping" in (DATA / "postmaster.pid").read_text()
    return False


def _is_last_stop() -> bool:
    return bool(LAST_STOP.exists() and time.time() - LAST_STOP.stat().st_mtime < LAST_STOP_SECONDS)


class Archiver:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._senders: dict[str, Sender] = {}
        # By repository, the size of its backlog at recent times.
        self._sizes: dict[str, deque[tuple[float, int]]] = {}
        self._waiting = 0

    def _follow_remotes(self) -> None:
        wanted = {each["id"]: each for each in remotes().get("repositories", [])}
        for identity in self._senders.keys() - wanted.keys():
            self._senders.pop(identity).retire()
        for identity, described in wanted.items():
            if identity not in self._senders:
                self._senders[identity] = Sender(described, self._changed, _wake_postgres)
            self._senders[identity].use(described, jobs=-(-jobs() // len(wanted)))

    def wake(self) -> None:
        with self._changed:
            self._follow_remotes()
            for sender in self._senders.values():
                sender.wake()

    def choose_again(self) -> None:
        with self._changed:
            self._follow_remotes()
            for sender in self._senders.values():
                sender.interrupt()
                sender.try_again()

    def await_file(self, name: str) -> tuple[int, str]:
        """The exit code of archive_command, and what it says."""
        with self._changed:
            self.wake()
            self._waiting += 1
            try:
                return self._await_file(name)
            finally:
                self._waiting -= 1

    def _await_file(self, name: str) -> tuple[int, str]:
        stopping_since = retry_until = None
        while self._senders:
            behind = [sender for sender in self._senders.values() if name not in sender.settled]
            if not behind:
                return 0, ""
            failure = next((sender.failure for sender in behind if sender.failure), None)
            if _is_stopping():
                stopping_since = stopping_since or time.monotonic()
                is_brief = time.monotonic() - stopping_since < STOP_SECONDS and self._segments() <= STOP_SEGMENTS
                if failure and _is_last_stop() and retry_until is None:
                    retry_until = time.monotonic() + RETRY_SECONDS
                is_retrying = any(sender.concluded_at < (retry_until or 0) for sender in behind)
                for sender in behind if is_retrying else []:
                    sender.try_again()
                if (failure and not is_retrying and not self._is_any_sending()) or not (is_brief or _is_last_stop()):
                    return LEAVE, "the shutdown does not wait for the WAL that has yet to be archived, which is kept"
            elif failure:
                return 1, str(failure)
            if not (backlog.STATUS / f"{name}.ready").exists():
                return 1, f"{name} does not wait to be archived"
            self._changed.wait(0.1)
        return 1, "no repository is known yet"

    def _is_any_sending(self) -> bool:
        files = backlog.files()
        return any(not each.failure and each.unsettled(files) for each in self._senders.values())

    @staticmethod
    def _segments() -> int:
        return sum("." not in name for name in backlog.ready())

    def tend(self) -> bool:
        """Tells whether there is work, or anything to remember."""
        with self._changed:
            is_at_work = bool(self._waiting) or any(sender.is_busy for sender in self._senders.values())
            if is_at_work or backlog.leftovers():
                self.wake()
            files = backlog.files()
            for identity, sender in self._senders.items():
                sender.settled &= {file.name for file in files}
                self._note_size(identity, backlog.bytes_of(sender.unsettled(files)))
            has_given_up = self._guard_disk(files)
            for file in files if self._senders else []:
                is_settled = all(file.name in sender.settled for sender in self._senders.values())
                if is_settled and (has_given_up or file.parent == LEFTOVERS):
                    backlog.release(file)
            if has_given_up:
                _tell_postgres("CHECKPOINT")
            self._tell_of_leftovers(files)
            return is_at_work or any(sender.dropped for sender in self._senders.values())

    def _tell_of_leftovers(self, files: list[Path]) -> None:
        if backlog.leftovers():
            lacking = [each for each in self._senders.values() if each.unsettled(files) and each.is_worth_waiting_for]
            write_json(
                LEFTOVERS_STATE, {"for": [each.repository.described["name"] for each in lacking], "at": time.time()}
            )
        else:
            LEFTOVERS_STATE.unlink(missing_ok=True)

    def _note_size(self, identity: str, size: int) -> None:
        sizes = self._sizes.setdefault(identity, deque())
        while sizes and (not size or time.monotonic() - sizes[0][0] > TREND_SECONDS):
            sizes.popleft()
        if size:
            sizes.append((time.monotonic(), size))

    def _guard_disk(self, files: list[Path]) -> bool:
        """Serving comes first. All of a backlog is given up at once, since WAL after a gap is of no use."""
        keeping = [sender for sender in self._senders.values() if sender.keeps_wal]
        kept = {file for sender in keeping for file in sender.unsettled(files)}
        has_given_up = False
        for sender in self._senders.values():
            doomed = [file for file in sender.unsettled(files) if file not in kept]
            segments = [file.name for file in doomed if backlog.is_segment(file)]
            is_behind = len(segments) > (0 if sender.failure else USUAL_SEGMENTS)
            if is_behind and backlog.room_for(backlog.bytes_of(doomed)) <= 0:
                what = f"{segments[0]} to {segments[-1]} for {sender.repository.location}"
                print(f"howdah: dropped {what}, to keep the disk from filling", flush=True)
                sender.give_up(doomed)
                has_given_up = True
        return has_given_up

    def report(self, identity: str, try_again: bool) -> Json:
        with self._changed:
            self._follow_remotes()
            sender = self._senders[identity]
            if try_again and sender.failure:
                attempts = sender.attempts
                sender.try_again()
                self._changed.wait_for(lambda: sender.attempts > attempts, RETRY_SECONDS)
            found: Json = {"dropped": sender.dropped, "failure": sender.failure and sender.failure.described()}
            if segments := list(filter(backlog.is_segment, sender.unsettled(backlog.files()))):
                found["backlog"] = self._described(segments, self._sizes.get(identity))
                sender.wake()
            return found

    @staticmethod
    def _described(segments: list[Path], sizes: deque[tuple[float, int]] | None) -> Json:
        size, disk = backlog.bytes_of(segments), os.statvfs(WAL_DISK)
        began, size_then = sizes[0] if sizes else (time.monotonic(), size)
        return {
            "segments": len(segments),
            "bytes": size,
            "waitedSeconds": time.time() - segments[0].stat().st_mtime,
            "bytesPerSecond": (size - size_then) / max(time.monotonic() - began, LEAST_TREND_SECONDS),
            "freeBytes": disk.f_bavail * disk.f_frsize,
            "roomBytes": max(backlog.room_for(size), 0),
        }
