"""Restores a backup that nobody will use, to learn whether it could be."""

import shutil

import psycopg2

from howdah import restore
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import UNFINISHED_DATA
from howdah.scratch import Scratch
from howdah.task import Task


def _ask(server: Scratch, query: str, database: str | None) -> None:
    default = "app" if server.query("SELECT FROM pg_database WHERE datname = 'app'") else "postgres"
    try:
        rows = server.query(query, database or default)
    except psycopg2.Error as error:
        raise Failure("QueryFailed", f"The query failed: {error.diag.message_primary or error}") from None
    # A comparison with the newest row of an empty table is null.
    if len(rows) == 1 and len(rows[0]) == 1 and (rows[0][0] is False or rows[0][0] is None):
        raise Failure("QueryFailed", f"The query answered {'null' if rows[0][0] is None else 'false'}")


def drill(request: Json, task: Task) -> Json:
    shutil.rmtree(UNFINISHED_DATA, ignore_errors=True)
    result = restore.restore(request, task)
    with Scratch(request).running() as server:
        task.say("Checking every table and index with pg_amcheck")
        done = server.client(["pg_amcheck", "--all", "--install-missing", "--heapallindexed"])
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace")
            raise Failure("Corrupt", f"{result['message']}, but pg_amcheck found damage: {said[:500]}")
        if "query" in request:
            task.say("Running the query")
            _ask(server, request["query"], request.get("database"))
    checks = "pg_amcheck and the query passed" if "query" in request else "pg_amcheck passed"
    return {**result, "message": f"{result['message']}. {checks}"}
