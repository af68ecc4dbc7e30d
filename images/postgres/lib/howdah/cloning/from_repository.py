"""Restores a backup and replays the archive, which takes nothing from the primary and needs no room for WAL."""

import shutil
from contextlib import closing
from dataclasses import dataclass

import psycopg2
from psycopg2.extras import PhysicalReplicationConnection

from howdah import choice, ownership, restore, task, wal
from howdah.catalog import Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import DATA, UNFINISHED_DATA
from howdah.repository import Repository, jobs, remotes

# What one stream from a primary, and a replay, commonly manage.
DIRECT_BYTES_PER_SECOND = 150e6
REPLAY_BYTES_PER_SECOND = 50e6
START_SECONDS = 10


@dataclass
class Source:
    catalog: Catalog
    backup: Json
    timeline: int
    seconds_saved: float


class LoggedTask(task.Task):
    def say(self, message: str) -> None:
        stage = message.partition(":")[0]
        if stage != self._said:
            self._said = stage
            print(f"howdah: {message}", flush=True)


def seconds_saved(backup: Json, full: Json, wal_bytes: int) -> float:
    """A repository is taken to give files back as quickly as it took those of its last full backup."""
    restoring = backup["sizeBytes"] * max(full["finished"] - full["started"], 1) / full["sizeBytes"]
    replaying = wal_bytes / REPLAY_BYTES_PER_SECOND
    return float(backup["sizeBytes"] / DIRECT_BYTES_PER_SECOND - restoring - replaying - START_SECONDS)


def _source_in(repository: Repository, system: str, timeline: int, lsn: int) -> Source | None:
    # A copy of this cluster has the same system identifier, and may have timelines of the same numbers.
    ownership.verify(repository)
    catalog = Catalog(repository)
    if str((catalog.database or {}).get("system-id")) != system:
        return None
    history = catalog.archive().history(timeline)
    usable = [
        each
        for each in catalog.physical()
        if each["archive"] == catalog.archive_name and not each["corrupt"] and choice.leads_to(each, timeline, history)
    ]
    fulls = [each for each in usable if each["type"] == "full"]
    if not fulls or any(gap["resumesAt"] > usable[-1]["walFrom"] for gap in catalog.gaps()):
        return None
    saved = seconds_saved(usable[-1], fulls[-1], lsn - wal.parse_lsn(usable[-1]["endLSN"]))
    return Source(catalog, usable[-1], timeline, saved)


def is_worth_a_look(primary: str) -> bool:
    """A small database is copied before a repository that is down has failed to answer."""
    with closing(psycopg2.connect(primary, dbname="postgres")) as connection:
        cursor = connection.cursor()
        cursor.execute(
            "SELECT sum(pg_database_size(oid)) FROM pg_database WHERE has_database_privilege(oid, 'CONNECT')"
        )
        [(size,)] = cursor.fetchall()
    return bool(size > START_SECONDS * DIRECT_BYTES_PER_SECOND)


def best_source(primary: str) -> Source | None:
    with closing(psycopg2.connect(primary, connection_factory=PhysicalReplicationConnection)) as connection:
        cursor = connection.cursor()
        cursor.execute("IDENTIFY_SYSTEM")
        [(system, timeline, lsn, _)] = cursor.fetchall()
    sources = []
    for described in remotes().get("repositories", []):
        try:
            sources.append(_source_in(Repository(described), system, timeline, wal.parse_lsn(lsn)))
        except Failure as failure:
            print(f"howdah: {failure}", flush=True)
    return max(filter(None, sources), key=lambda source: source.seconds_saved, default=None)


def copy(source: Source) -> None:
    task.make_folders()
    source.catalog.repository.patience = 60
    conf = f"max_wal_size = {max(shutil.disk_usage(DATA.parent).total // 10 // 2**20, 48)}MB\n"
    request = {"conf": conf, "prepared": 0, "jobs": jobs(), "target": {"timeline": source.timeline}}
    with restore.replaying(source.catalog, source.backup, request, LoggedTask("clone"), {}) as replay:
        replay.rehearse()
    (UNFINISHED_DATA / "recovery.signal").rename(UNFINISHED_DATA / "standby.signal")
