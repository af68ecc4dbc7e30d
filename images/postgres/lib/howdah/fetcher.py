"""PostgreSQL's restore_command."""

import shutil
import sys
import time
from pathlib import Path

from howdah import prefetch, timelines, wal
from howdah.catalog import Catalog
from howdah.failure import Failure
from howdah.files import read_json, write_json
from howdah.repository import Repository, jobs, remotes

REST_SECONDS = 10
MISS_SECONDS = 2
ROOM_BYTES = 64 * 2**20
ROOM_SECONDS = 30
OUTAGE_SECONDS = 600
ATTEMPTS = 3
# PostgreSQL takes any lower exit code for the end of the archive, and would open with a part of the data.
FATAL = 255


def _get_despite_outage(order: dict, name: str, path: str) -> bool:
    began, attempts = time.monotonic(), 0
    while True:
        try:
            return prefetch.get(Repository(order["repository"], patience=60), name, path, Path.cwd(), order["jobs"])
        except Failure as failure:
            attempts += 1
            is_outage = failure.cause == "Unreachable" and time.monotonic() - began < OUTAGE_SECONDS
            if not is_outage and attempts >= ATTEMPTS:
                raise
            time.sleep(1 if is_outage else 0)


def _await_room() -> None:
    """A replay can outrun the checkpoints that remove its WAL."""
    deadline = time.monotonic() + ROOM_SECONDS
    while shutil.disk_usage(Path.cwd()).free < ROOM_BYTES and time.monotonic() < deadline:
        time.sleep(0.2)


def fetch(folder: Path, name: str, path: str) -> bool:
    order = read_json(folder / "order.json")
    is_segment = wal.SEGMENT.fullmatch(name)
    if is_segment and order["limit"] and name[8:] > order["limit"][8:]:
        return False
    _await_room()
    try:
        found = _get_despite_outage(order, name, path)
    except Failure as failure:
        write_json(folder / "failure.json", failure.described())
        sys.exit(FATAL)
    if found and is_segment:
        with (folder / "fetched").open("a") as fetched:
            print(name, file=fetched)
    return found


def _is_stray(repository: Repository, history: str) -> bool:
    """PostgreSQL follows the highest timeline that has a history file, and asks for it again and again."""
    state = repository.home / f"{history}.json"
    if time.time() < read_json(state).get("strayUntil", 0):
        return True
    if wal.timeline_of(history) <= timelines.latest(Catalog(repository)):
        return False
    write_json(state, {"strayUntil": time.time() + REST_SECONDS})
    return True


def follow(name: str, path: str) -> bool:
    described = remotes().get("standby", {}).get("repository")
    if not described:
        return False
    repository = Repository(described, patience=5)
    # Streaming, and a promotion, wait for this. So a repository that is down is left alone for a while.
    state = repository.home / "follower.json"
    if time.time() < read_json(state).get("restUntil", 0):
        return False
    # At the end of the archive there is nothing to fetch ahead.
    ahead = jobs() if read_json(state).get("found") else 0
    try:
        found = prefetch.get(repository, name, path, Path.cwd(), ahead)
        found = found and not (name.endswith(".history") and _is_stray(repository, name))
    except Failure:
        write_json(state, {"restUntil": time.time() + REST_SECONDS})
        raise
    # PostgreSQL would ask five times a second for a segment that is not there yet.
    if not found and wal.SEGMENT.fullmatch(name) and read_json(state).get("missed") == name:
        time.sleep(MISS_SECONDS)
    if wal.SEGMENT.fullmatch(name):
        write_json(state, {"missed": None if found else name, "found": found})
        if not found:
            prefetch.end()
    return found
