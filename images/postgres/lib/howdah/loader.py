"""Loads dumps into a new data directory."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from howdah.analyze import analyze_partitioned_tables, analyze_tables
from howdah.column_option import without_marks
from howdah.dump_parts import Part, in_parallel
from howdah.dumps import StoredDump
from howdah.failure import Failure
from howdah.files import Json
from howdah.initdb import initdb
from howdah.paths import UNFINISHED_DATA
from howdah.periodic import every
from howdah.progress import measuring
from howdah.remote import LiveDump
from howdah.scratch import Scratch
from howdah.task import SCRATCH, Task

SYNC_EVERY_SECONDS = 1
BUILT_IN = ("postgres", "template1")
# The name is in the environment, where it is not taken for a connection string.
INTO_DATABASE = "--dbname=application_name=howdah"
GRANTOR = re.compile(rb'^(GRANT .*) GRANTED BY (?:"(?:[^"]|"")*"|[^ ";]+);$')


def _failing_lines(server: Scratch, script: bytes) -> dict[int, str]:
    # Not stopping at an error: a provider's grants and settings may mean nothing here.
    said = server.client(["psql", "--no-psqlrc", "--quiet", "--file=-"], input=script).stderr.decode(errors="replace")
    return {int(line) - 1: error for line, error in re.findall(r"^psql:<stdin>:(\d+): ERROR:  (.*)", said, re.M)}


def _load_roles(server: Scratch, script: bytes) -> list[str]:
    lines, failed = script.split(b"\n"), _failing_lines(server, script)
    # Whoever granted a membership there may have no right to here, as the source's first superuser has not.
    grants = {index: found[1] + b";" for index in failed if (found := GRANTOR.match(lines[index]))}
    again = _failing_lines(server, b"\n".join([b"SET client_encoding = SQL_ASCII;", *grants.values()]))
    said = [*(error for index, error in failed.items() if index not in grants), *again.values()]
    # A provider's postgres is no superuser, and its password should not open one.
    server.query("ALTER ROLE postgres LOGIN PASSWORD NULL CONNECTION LIMIT -1; ALTER ROLE postgres RESET ALL")
    errors = [each for each in said if "already exists" not in each]
    return [f"{len(errors)} statements about roles failed, the first with: {errors[0]}"] if errors else []


def _restore(server: Scratch, database: str, *options: str, **streams: object) -> None:
    done = server.client(["pg_restore", "--exit-on-error", "--no-tablespaces", *options], database, **streams)
    if done.returncode:
        # What follows the first line may quote rows.
        said = done.stderr.decode(errors="replace").partition("\n")[0]
        raise Failure("LoadFailed", f"The database {database} could not be loaded: {said}")


def _restore_stream(server: Scratch, database: str, part: Part, *options: str) -> None:
    with part() as dump:
        _restore(server, database, *options, stdin=dump)
        # pg_restore may stop short of the very end.
        dump.read()


def _restore_without_marks(server: Scratch, database: str, schema: str) -> None:
    creating = [] if database in BUILT_IN else ["--create"]
    script = server.client(["pg_restore", "--no-tablespaces", "--section=pre-data", "--file=-", *creating, schema])
    psql = ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    done = server.client(psql, "postgres" if creating else database, input=without_marks(script.stdout))
    if script.returncode or done.returncode:
        said = re.search(r"(?:ERROR|error): .*", (script.stderr + done.stderr).decode(errors="replace"))
        raise Failure("LoadFailed", f"The database {database} could not be loaded: {said and said[0]}")


def _load_database(server: Scratch, database: str, parts: list[Part], jobs: int, has_marks: bool) -> None:
    creating = [INTO_DATABASE] if database in BUILT_IN else ["--dbname=postgres", "--create"]
    first, *rows = parts
    if not rows:
        return _restore_stream(server, database, first, *creating)
    # Indexes are only built in parallel from a file.
    schema = SCRATCH / "schema"
    with first() as dump, schema.open("wb") as file:
        shutil.copyfileobj(dump, file)
    if has_marks:
        _restore_without_marks(server, database, str(schema))
    else:
        _restore(server, database, *creating, "--section=pre-data", str(schema))
    in_parallel((partial(_restore_stream, server, database, part, INTO_DATABASE) for part in rows), jobs)
    _restore(server, database, INTO_DATABASE, "--section=post-data", f"--jobs={jobs}", str(schema))


def _bulk_settings() -> dict[str, str]:
    """A load that is cut short starts again, and nothing follows its WAL."""
    since_17 = {"summarize_wal": "off"} if int(os.environ["PG_MAJOR"]) >= 17 else {}
    return {"wal_level": "minimal", "max_wal_senders": "0", "full_page_writes": "off", "autovacuum": "off", **since_17}


@contextmanager
def _syncing() -> Iterator[None]:
    """Otherwise all that was loaded waits in memory for the sync at the end."""
    errors: list[str] = []

    def sync() -> None:
        done = subprocess.run(["sync", "--file-system", UNFINISHED_DATA], capture_output=True, text=True)
        if done.returncode:
            errors.append(done.stderr.strip())

    with every(SYNC_EVERY_SECONDS, sync):
        yield
    # Linux tells of a failed write only once, so the sync at the end would succeed.
    if errors:
        raise Failure("LoadFailed", f"The data could not be written to the volume: {errors[0]}")


def load(source: LiveDump | StoredDump, request: Json, task: Task) -> Json:
    if source.version > int(os.environ["PG_MAJOR"]):
        raise Failure("WrongVersion", f"PostgreSQL {source.version} of {source.name} is newer than this cluster's")
    databases = request.get("databases") or source.databases
    if missing := [each for each in databases if each not in source.databases]:
        known = ", ".join(source.databases)
        raise Failure("NoSuchDatabase", f"There is no database {missing[0]} in {source.name}. It has {known}")
    jobs = request.get("jobs", 1)
    initdb(UNFINISHED_DATA, request["initdb"])
    with _syncing(), Scratch(request).running(**_bulk_settings()) as server:
        task.say(f"Loading the roles from {source.name}")
        warnings = _load_roles(server, source.roles())
        for index, database in enumerate(databases):
            message = f"Loading the database {database} from {source.name}, {index + 1} of {len(databases)}"
            with measuring(task, message), source.parts(database, jobs) as parts:
                _load_database(server, database, parts, jobs, isinstance(source, LiveDump) and source.has_marks)
        with measuring(task, "Gathering statistics"):
            warnings += analyze_tables(SCRATCH, jobs, "--analyze-only") + analyze_partitioned_tables(SCRATCH)
    return {"message": f"Loaded {', '.join(databases)} from {source.name}", "warnings": source.warnings + warnings}
