"""Loads dumps into a new data directory."""

import os
import re

from howdah.dumps import StoredDump
from howdah.failure import Failure
from howdah.files import Json
from howdah.initdb import initdb
from howdah.paths import UNFINISHED_DATA
from howdah.remote import LiveDump
from howdah.scratch import Scratch
from howdah.task import Task

BUILT_IN = ("postgres", "template1")


def _load_roles(server: Scratch, script: bytes) -> list[str]:
    # Not stopping at an error: a provider's grants and settings may mean nothing here.
    said = server.client(["psql", "--no-psqlrc", "--quiet"], input=script).stderr.decode(errors="replace")
    # A provider's postgres is no superuser, and its password should not open one.
    server.query("ALTER ROLE postgres LOGIN PASSWORD NULL CONNECTION LIMIT -1; ALTER ROLE postgres RESET ALL")
    errors = [each for each in re.findall(r"ERROR:  (.*)", said) if "already exists" not in each]
    return [f"{len(errors)} statements about roles failed, the first with: {errors[0]}"] if errors else []


def load(source: LiveDump | StoredDump, request: Json, task: Task) -> Json:
    if source.version > int(os.environ["PG_MAJOR"]):
        raise Failure("WrongVersion", f"PostgreSQL {source.version} of {source.name} is newer than this cluster's")
    databases = request.get("databases") or source.databases
    if missing := [each for each in databases if each not in source.databases]:
        known = ", ".join(source.databases)
        raise Failure("NoSuchDatabase", f"There is no database {missing[0]} in {source.name}. It has {known}")
    initdb(UNFINISHED_DATA, request["initdb"])
    with Scratch(request).running() as server:
        task.say(f"Loading the roles from {source.name}")
        warnings = _load_roles(server, source.roles())
        for index, database in enumerate(databases):
            task.say(f"Loading the database {database} from {source.name}, {index + 1} of {len(databases)}")
            target = [f"--dbname={database}"] if database in BUILT_IN else ["--dbname=postgres", "--create"]
            with source.dump(database) as dump:
                done = server.client(["pg_restore", "--exit-on-error", "--no-tablespaces", *target], stdin=dump)
                if done.returncode:
                    # What follows the first line may quote rows.
                    said = done.stderr.decode(errors="replace").splitlines()[0]
                    raise Failure("LoadFailed", f"The database {database} could not be loaded: {said}")
                # pg_restore may stop short of the very end.
                dump.read()
        task.say("Gathering statistics")
        server.client(["vacuumdb", "--all", "--analyze-only"])
    return {"message": f"Loaded {', '.join(databases)} from {source.name}", "warnings": source.warnings + warnings}
