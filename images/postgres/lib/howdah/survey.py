"""Tells the operator how a repository is, as the primary sees it."""

import time
from contextlib import suppress

from howdah import archiver, ownership
from howdah.catalog import PROGRESS, Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import WAL
from howdah.repository import Repository
from howdah.sql import query

BEHIND_SECONDS = 300


def _try_archiver_again(repository: Repository) -> None:
    """After a few failures PostgreSQL's archiver sleeps for a minute. A reload wakes it."""
    if not archiver.Courier(repository).state.get("failure"):
        return
    archiver.Courier(repository).remember(failedAt=0, **({} if archiver.queue() else {"failure": None}))
    query("SELECT pg_reload_conf()")
    for _ in range(25):
        state = archiver.Courier(repository).state
        if state["failedAt"] or not state["failure"]:
            break
        time.sleep(0.2)
    if failure := state["failure"]:
        raise Failure(failure["cause"], failure["message"])


def _check_pace(repository: Repository) -> None:
    sent = archiver.Courier(repository).state.get("sent", [])
    for name in [each for each in archiver.queue() if each not in sent][:1]:
        with suppress(FileNotFoundError):
            if time.time() - (WAL / "archive_status" / f"{name}.ready").stat().st_mtime > BEHIND_SECONDS:
                raise repository.failure(
                    "ArchiveBehind", f"WAL has waited over {BEHIND_SECONDS // 60} minutes to be sent"
                )


def survey(repository: Repository, may_claim: bool) -> Json:
    found: Json = {}
    try:
        catalog = Catalog(repository)
        if not may_claim:
            ownership.verify(repository)
        elif ownership.claim(catalog):
            catalog = Catalog(repository)
        found["contents"] = {"backups": catalog.backups(), "gaps": catalog.gaps()}
        found["contents"]["timelines"] = sorted({*catalog.archive().timelines(), *catalog.withheld_timelines()})
        _try_archiver_again(repository)
        found["contents"]["progress"] = repository.read(PROGRESS)
        _check_pace(repository)
    except Failure as failure:
        found["problem"] = failure.described()
    dropped = archiver.Courier(repository).state.get("dropped", 0)
    return {**found, "dropped": dropped}
