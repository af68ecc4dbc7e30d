"""Has pgBackRest copy the files, from the primary or from the standby that this runs on."""

import json
import re
import time
from contextlib import suppress

import psycopg2

from howdah.archiving import client
from howdah.catalog import PROGRESS, TYPES, Catalog
from howdah.estimate import Estimate
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import BACKUP_LOCKS, DATA
from howdah.repository import ATTEMPTS, DAY, Repository, jobs
from howdah.sql import query
from howdah.task import Task

CHECK_SECONDS = 10
STILL_SECONDS = 3600
FAILING_SECONDS = 300
SOURCES: dict[bool, str] = {
    False: "SELECT pg_postmaster_start_time(), NULL WHERE NOT pg_is_in_recovery()",
    True: "SELECT pg_postmaster_start_time(), sender_host FROM pg_stat_wal_receiver WHERE status = 'streaming'",
}


def source_of(request: Json) -> tuple[object, str | None] | None:
    """When this server started, and a standby's primary. None unless it has the role that the backup needs."""
    try:
        return next(iter(query(SOURCES[request.get("fromStandby", False)])), None)
    except psycopg2.Error:
        return None


class ArchiveWait:
    """A backup needs its WAL in the archive. It waits out a backlog, but not for WAL that will never come."""

    def __init__(self, repository: Repository, request: Json, task: Task) -> None:
        self._repository, self._request, self._task = repository, request, task
        self._source = source_of(request)
        self._awaited: list[str] = []
        self._archived = ""
        self._checked_at = self._moved_at = 0.0

    def hear(self, line: str) -> None:
        if "check archive for" in line:
            self._checked_at = self._moved_at = time.monotonic()
            self._awaited = re.findall(r"[0-9A-F]{24}", line)

    def end(self) -> None:
        self._awaited = []

    def check(self) -> Failure | None:
        if not (awaited := self._awaited) or time.monotonic() - self._checked_at < CHECK_SECONDS:
            return None
        self._checked_at = time.monotonic()
        if source_of(self._request) != self._source:
            return Failure("Interrupted", "PostgreSQL stopped, or changed its role")
        with suppress(Failure):
            catalog = Catalog(self._repository)
            if any(gap["resumesAt"] > awaited[0] for gap in catalog.gaps()):
                return Failure("Interrupted", "WAL that it needs was given up")
            archived = catalog.note(PROGRESS).get("wal", "nothing")
            if archived != self._archived:
                self._archived, self._moved_at = archived, time.monotonic()
            if archived < awaited[-1]:
                self._task.say(f"Waiting for the archive, which is at {archived}, to reach {awaited[-1]}")
        return self._standstill() if self._archived < awaited[-1] else None

    def _standstill(self) -> Failure | None:
        report = json.loads(client.ask_if_running(f"report {self._repository.described['id']}") or "{}")
        if (failure := report.get("failure")) and time.monotonic() - self._moved_at > FAILING_SECONDS:
            return Failure(failure["cause"], f"The WAL that it needs is not archived. {failure['message']}")
        if time.monotonic() - self._moved_at > STILL_SECONDS:
            return self._repository.failure("ArchiveBehind", "no WAL has arrived for an hour, and the backup needs it")
        return None


def _standby_options(request: Json) -> Json:
    """pgBackRest starts the backup on the primary, and reads a few small files there."""
    if not request.get("fromStandby"):
        return {}
    if not (source := source_of(request)):
        raise Failure("Interrupted", "The standby does not stream")
    return {"backup_standby": "y", "pg2_host": source[1], "pg2_path": DATA, "cmd_ssh": "howdah-tunnel"}


def take(repository: Repository, request: Json, task: Task) -> None:
    [kind] = [short for short, long in TYPES.items() if long == request["type"]]
    estimate, wait = Estimate(), ArchiveWait(repository, request, task)

    def progress(share: float) -> None:
        wait.end()
        task.say(f"Copied {estimate.at(share)}")

    task.say("Waiting for a checkpoint")
    repository.transfer(
        "backup",
        f"--type={kind}",
        f"--annotation=howdah={json.dumps(request['record'])}",
        progress=progress,
        hear=wait.hear,
        watch=wait.check,
        attempts=ATTEMPTS,
        lock_path=BACKUP_LOCKS,
        process_max=jobs(),
        repo1_block="y",
        start_fast="y",
        expire_auto="n",
        archive_timeout=DAY,
        **_standby_options(request),
    )
