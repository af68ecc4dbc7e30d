"""The task: copy, check, wait for the primary to stop, and convert. A rehearsal does not wait."""

import time
from contextlib import closing

import psycopg2

from howdah import volume
from howdah.drill_checks import run_query
from howdah.failure import Failure
from howdah.files import Json, read_json, sync, write_json
from howdah.paths import DATA, UNFINISHED_DATA, UPGRADE
from howdah.programs import run
from howdah.progress import measuring
from howdah.scratch import Scratch
from howdah.task import PROCEED, Task
from howdah.upgrading.checks import Findings, check
from howdah.upgrading.cut_over import convert
from howdah.upgrading.follow_up import update_extensions
from howdah.upgrading.pg_upgrade import freeze, make_new_server, system_identifier
from howdah.upgrading.server import Server
from howdah.upgrading.standby_copy import StandbyCopy

RESULT = UPGRADE / "result.json"
LEAST_RECHECK_SECONDS = 20
CHECK_ATTEMPTS = 3
FLUSH_SECONDS = 1
SILENT_SECONDS = 45


def _new_server(copy: StandbyCopy, request: Json, task: Task) -> Server:
    """It is made once, since the operator may act on its system identifier while the copy is checked again."""
    copy.follow()
    task.say("Making a server of the new version")
    new = make_new_server(copy.server, request)
    freeze(new)
    return new


def _checked(copy: StandbyCopy, new: Server, request: Json, attempts: int = CHECK_ATTEMPTS) -> Findings:
    copy.follow()
    try:
        findings = check(copy.server, new, request["slots"])
    except psycopg2.OperationalError:
        # Replay may have dropped a database that was being read.
        if attempts == 1:
            raise
        return _checked(copy, new, request, attempts - 1)
    run(["sync", "--file-system", str(UPGRADE)])
    return findings


def _hold(copy: StandbyCopy, asked: object, until: float) -> str | None:
    """Keeps the copy following until it is to be checked again. Gives where the primary stopped, once it has."""
    flushed_at = streamed_at = time.monotonic()
    while "lastRecord" not in (order := read_json(PROCEED)):
        now = time.monotonic()
        if order.get("round", asked) != asked or now > until:
            return None
        if now - streamed_at > SILENT_SECONDS:
            # The primary may have stopped for the cut-over, with the operator away before it could say so.
            if copy.primary_answers():
                return None
            streamed_at = time.monotonic()
        if now - flushed_at > FLUSH_SECONDS and copy.streams():
            copy.flush()
            flushed_at = streamed_at = time.monotonic()
        time.sleep(0.02)
    return str(order["lastRecord"])


def _upgrade(copy: StandbyCopy, request: Json, task: Task) -> Json:
    new, last_record, findings = _new_server(copy, request, task), None, Findings()
    while not last_record:
        asked = read_json(PROCEED).get("round", request["round"])
        copy.follow()
        began = time.monotonic()
        if findings.obstacles:
            findings = _checked(copy, new, request)
        else:
            with measuring(task, "Checking the copy against the new version"):
                findings = _checked(copy, new, request)
        result = {**findings.described(), "systemID": system_identifier(new), "round": asked}
        task.tell_holding(result)
        # What is in the way may be dropped at any time.
        rest = max(LEAST_RECHECK_SECONDS, 3 * (time.monotonic() - began)) if findings.obstacles else float("inf")
        last_record = _hold(copy, asked, time.monotonic() + rest)
    task.say("Running pg_upgrade")
    copy.await_last_record(last_record)
    convert(copy, new, request, findings)
    result["message"] = f"Upgraded the copy from PostgreSQL {request['from']} to {new.version}"
    write_json(RESULT, result)
    UNFINISHED_DATA.rename(DATA)
    sync(DATA.parent)
    return result


def _rehearse(copy: StandbyCopy, request: Json, task: Task) -> Json:
    new = _new_server(copy, request, task)
    with measuring(task, "Checking the copy against the new version"):
        findings = _checked(copy, new, request)
    if findings.obstacles:
        raise Failure("UpgradeBlocked", ". ".join(findings.described()["obstacles"]))
    copy.flush()
    with measuring(task, "Running pg_upgrade"):
        began = time.monotonic()
        convert(copy, new, request, findings)
        seconds = time.monotonic() - began
    with Scratch(request).running() as server:
        findings.warnings += update_extensions(server.query, request["pinned"])
        if "query" in request:
            with measuring(task, "Running the query"):
                run_query(server, request["query"], request.get("database"))
    message = f"Upgraded a copy from PostgreSQL {request['from']} to {new.version}"
    passed = ", and the query passed" if "query" in request else ""
    return {**findings.described(), "message": message + passed, "convertSeconds": round(seconds, 1)}


def upgrade(request: Json, task: Task) -> Json:
    if not volume.is_empty():
        return dict(read_json(RESULT))
    with closing(StandbyCopy(request, task)) as copy:
        return (_rehearse if request["isRehearsal"] else _upgrade)(copy, request, task)
