"""Tells the operator how a repository is, as the primary sees it."""

import fcntl
import json
import os
import time

from howdah import ownership, volume
from howdah.archiving import backlog, client, holes
from howdah.catalog import PROGRESS, Catalog
from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.processes import fork_detached
from howdah.repository import Repository

BEHIND_SECONDS = 300
# The operator waits 30 s for a command.
ANSWER_SECONDS = 20


def _ask_archiver(verb: str, repository: Repository) -> Json:
    ask = client.ask if backlog.files() else client.ask_if_running
    return json.loads(ask(f"{verb} {repository.described['id']}") or "{}")


def _read(repository: Repository, may_claim: bool) -> Json:
    found: Json = {}
    try:
        catalog = Catalog(repository)
        if not may_claim:
            ownership.verify(repository)
        elif ownership.claim(catalog):
            catalog = Catalog(repository)
        if may_claim and holes.has_recent_gap(catalog):
            holes.forget_filled_gaps(repository, int(volume.control_data()["Bytes per WAL segment"]))
            catalog = Catalog(repository)
        found["contents"] = {"backups": catalog.backups(), "gaps": catalog.gaps()}
        found["contents"]["timelines"] = sorted({*catalog.archive().timelines(), *catalog.withheld_timelines()})
        if failure := _ask_archiver("retry", repository).get("failure"):
            raise Failure(failure["cause"], failure["message"])
        found["contents"]["progress"] = repository.read(PROGRESS)
    except Failure as failure:
        found["problem"] = failure.described()
    except Exception as error:
        found["problem"] = repository.failure("RepositoryError", repr(error)).described()
    return found


def _read_detached(repository: Repository, may_claim: bool) -> Json:
    """A repository that is slow or large takes longer than one survey may, so a later one brings what was found."""
    repository.home.mkdir(parents=True, exist_ok=True)
    result, asked, began = repository.home / "survey.json", [repository.described, may_claim], time.time()
    while time.time() - began < ANSWER_SECONDS:
        with (repository.home / "survey.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
                continue
            last = read_json(result)
            result.unlink(missing_ok=True)
            if last.get("asked") == asked and time.time() - last["ended"] < 3 * ANSWER_SECONDS:
                return last["found"] | ({"ageSeconds": time.time() - last["began"]} if last["began"] < began else {})
            if fork_detached():
                times = {"began": time.time(), "found": _read(repository, may_claim), "ended": time.time()}
                write_json(result, {"asked": asked, **times})
                os._exit(0)
    return {"isUnfinished": True}


def survey(repository: Repository, may_claim: bool) -> Json:
    found = _read_detached(repository, may_claim)
    report = _ask_archiver("report", repository)
    if waiting := report.get("backlog"):
        found["backlog"] = waiting
        if waiting["waitedSeconds"] > BEHIND_SECONDS and "problem" not in found:
            why = f"WAL has waited over {BEHIND_SECONDS // 60} minutes to be sent"
            found["problem"] = repository.failure("ArchiveBehind", why).described()
    return {**found, "dropped": report.get("dropped", 0)}
