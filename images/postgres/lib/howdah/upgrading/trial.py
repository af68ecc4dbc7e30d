"""Restores the schema into a throwaway server, as pg_upgrade will. Its own check misses what fails only then."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from howdah.column_option import without_marks
from howdah.paths import UPGRADE
from howdah.upgrading.server import SMALL, Server

AS_PG_UPGRADE: list[str] = ["--binary-upgrade", "--quote-all-identifiers", "--no-tablespaces"]
HEADING = re.compile(rb"-- Name: (.*?); Type: (.*?); Schema: (.*?);")


@contextmanager
def trial_server(new: Server) -> Iterator[Server]:
    trial = replace(new, data=UPGRADE / "trial")
    shutil.rmtree(trial.data, ignore_errors=True)
    shutil.copytree(new.data, trial.data)
    trial.configure({**SMALL, "wal_level": "minimal", "max_wal_senders": 0, "max_wal_size": "48MB"} | _since_17(new))
    try:
        with trial.running("-b"):
            yield trial
    finally:
        shutil.rmtree(trial.data)


def _since_17(server: Server) -> dict[str, object]:
    return {"summarize_wal": "off"} if server.version >= 17 else {}


def _object_at(lines: list[bytes], number: int) -> str:
    heading = next(filter(None, map(HEADING.match, reversed(lines[:number]))), None)
    if not heading:
        return "a role"
    name, kind, schema = (part.decode(errors="replace") for part in heading.groups())
    return f"the {kind.lower()} {name if schema == '-' else f'{schema}.{name}'}"


def _restore(old: Server, trial: Server, dump: list[str], database: str, where: str) -> list[str]:
    dumped = old.client([*dump, *AS_PG_UPGRADE], database)
    if dumped.returncode:
        return [f"{where}, the schema cannot be read: {dumped.stderr.decode(errors='replace').partition(chr(10))[0]}"]
    script = without_marks(dumped.stdout)
    # The script drops its database, and makes it again.
    other = "postgres" if database == "template1" else "template1"
    said = trial.client(["psql", "--no-psqlrc", "--quiet", "--file=-"], other, script).stderr.decode(errors="replace")
    lines = script.split(b"\n")
    errors: dict[str, str] = {}
    for number, error in re.findall(r"^psql:<stdin>:(\d+): (?:ERROR|FATAL|error): +(.*)", said, re.M)[:200]:
        errors.setdefault(_object_at(lines, int(number)), error)
    return [f"{where}, {what} cannot be restored: {error}" for what, error in errors.items()]


def restore_schema(old: Server, trial: Server) -> list[str]:
    """Gives what is in the way."""
    obstacles = _restore(old, trial, ["pg_dumpall", "--globals-only"], "template1", "In the cluster")
    dump = ["pg_dump", "--schema-only", "--create", "--clean", "--if-exists"]
    for database in old.databases():
        obstacles += _restore(old, trial, dump, database, f"In the database {database}")
    return obstacles
