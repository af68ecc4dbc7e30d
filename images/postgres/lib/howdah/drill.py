"""Restores a backup that nobody will use, to learn whether it could be."""

from howdah import restore, resumption
from howdah.drill_checks import run_amcheck, run_query
from howdah.files import Json
from howdah.progress import measuring
from howdah.scratch import Scratch
from howdah.task import Task


def drill(request: Json, task: Task) -> Json:
    if not restore.is_physical(request):
        resumption.start_anew()
    result = restore.restore(request, task)
    with Scratch(request).running() as server:
        with measuring(task, "Checking every table and index with pg_amcheck"):
            run_amcheck(server, result["message"], request.get("jobs", 1))
        if "query" in request:
            with measuring(task, "Running the query"):
                run_query(server, request["query"], request.get("database"))
    checks = "pg_amcheck and the query passed" if "query" in request else "pg_amcheck passed"
    return {**result, "message": f"{result['message']}. {checks}"}
