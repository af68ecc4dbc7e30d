"""A member's restore_command. It finds the WAL that a rewind or a replica needs, and that the primary no longer has."""

import os
import shutil
import threading
import time
from pathlib import Path

from howdah import ownership, prefetch, volume, wal
from howdah.cloning import received
from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.paths import CATCH_UP, DATA, LEFTOVERS, RECEIVED, RUN, WAL
from howdah.repository import Repository, jobs, remotes

# A promotion waits for the command, so as a rule it does nothing.
RESTORE_COMMAND = f"test -e {CATCH_UP} -o -e {RECEIVED} && howdah-pgbackrest catch-up %f %p"
PATIENCE_SECONDS = 10
REST_SECONDS = 5
STREAMING_SECONDS = 1
VERIFY_SECONDS = 10
ASKED: Path = RUN / "catch-up-asked.json"


def _is_wanted(name: str, leader: Json) -> bool:
    """Only whole segments of the leader's own history. A former primary archives WAL that it alone ever had."""
    history = WAL / wal.history_name(leader["timeline"])
    if leader["timeline"] > 1 and not history.exists():
        return False
    size = int(volume.control_data()["Bytes per WAL segment"])
    end, forks = wal.start_of(name, size) + size, history.read_text() if history.exists() else ""
    if end > leader["lsn"] or wal.timeline_at(end - 1, leader["timeline"], forks) != wal.timeline_of(name):
        return False
    # Then it is whole in pg_wal, where PostgreSQL looks next.
    return not (volume.is_begun(name) and volume.is_begun(wal.segment_holding(end, wal.timeline_of(name), size)))


def _has_streaming_had_its_turn(name: str) -> bool:
    """PostgreSQL asks here first, though the primary may have it and a repository may hang."""
    asked = read_json(ASKED)
    if asked.get("name") == name:
        return bool(time.time() - asked["at"] > STREAMING_SECONDS)
    if time.time() - asked.get("servedAt", 0) < VERIFY_SECONDS:
        return True
    write_json(ASKED, {"name": name, "at": time.time()})
    return False


def _leave_when_called_off() -> None:
    import psutil

    while CATCH_UP.exists():
        time.sleep(0.05)
    for child in psutil.Process().children():
        child.kill()
    os._exit(1)


def _from_repositories(name: str, path: str, is_rewinding: bool) -> bool:
    threading.Thread(target=_leave_when_called_off, daemon=True).start()
    for index, described in enumerate(remotes().get("repositories", [])):
        repository = Repository(described, PATIENCE_SECONDS)
        state: Path = repository.home / "catch-up.json"
        # Streaming gets its turn meanwhile.
        if not is_rewinding and time.time() < read_json(state).get("restUntil", 0):
            continue
        try:
            if time.time() - read_json(state).get("verifiedAt", 0) > VERIFY_SECONDS:
                ownership.verify(repository)
                write_json(state, {"verifiedAt": time.time()})
            # A rewind begins by reading backwards.
            if prefetch.get(repository, name, path, DATA, 0 if is_rewinding or index else jobs()):
                return True
        except Failure as failure:
            print(f"howdah: {failure}", flush=True)
        write_json(state, {"restUntil": time.time() + REST_SECONDS})
    return False


def fetch(name: str, path: str) -> bool:
    if not wal.SEGMENT.fullmatch(name):
        return False
    if received.take(name, path):
        return True
    order = read_json(CATCH_UP)
    is_rewinding = order.get("isRewinding", False)
    if not order or not (is_rewinding or (_is_wanted(name, order) and _has_streaming_had_its_turn(name))):
        return False
    try:
        shutil.copyfile(LEFTOVERS / name, path)
    except FileNotFoundError:
        if not _from_repositories(name, path, is_rewinding):
            return False
    write_json(ASKED, {"servedAt": time.time()})
    return True
