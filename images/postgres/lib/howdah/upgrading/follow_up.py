"""What the new primary does while it serves. Each part may be done again."""

import os
import shutil
import subprocess
from collections.abc import Callable
from typing import Any

import psycopg2

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.files import Json
from howdah.paths import DATA, UPGRADE
from howdah.sql import SESSION, query

# Runs a statement in a database.
Query = Callable[[str, str], list[Any]]

OUTDATED_EXTENSIONS = """
SELECT name, format('ALTER EXTENSION %I UPDATE', name) FROM pg_available_extensions
WHERE installed_version <> default_version ORDER BY name
"""
# The checks have proven every index, or had it rebuilt.
OUTDATED_COLLATIONS = """
SELECT format('ALTER DATABASE %I REFRESH COLLATION VERSION', datname) FROM pg_database
WHERE datname = current_database() AND datcollversion <> pg_database_collation_actual_version(oid)
UNION ALL SELECT format('ALTER COLLATION %s REFRESH VERSION', oid::regcollation) FROM pg_collation
WHERE CASE WHEN oid >= 16384 THEN collversion <> pg_collation_actual_version(oid) END
"""
# Neither vacuumdb nor autovacuum analyzes these.
PARTITIONED_TABLES = "SELECT 'ANALYZE ' || oid::regclass FROM pg_class WHERE relkind = 'p' AND NOT relispartition"


def _databases(ask: Query) -> list[str]:
    return [from_hex(name) for (name,) in ask(f"SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn", "postgres")]


def update_extensions(ask: Query, pinned: dict[str, list[str]]) -> list[str]:
    """All but those whose version the spec gives. Gives a warning for each that fails."""
    warnings = []
    for database in _databases(ask):
        for name, statement in ask(OUTDATED_EXTENSIONS, database):
            try:
                if name not in pinned.get(database, []):
                    ask(f"SET lock_timeout = '10s'; SET synchronous_commit = local; {statement}", database)
            except psycopg2.Error as error:
                why = error.diag.message_primary
                warnings.append(f"The extension {name} in the database {database} could not be updated: {why}")
    return warnings


def _run_each(listing: str) -> None:
    for database in _databases(query):
        for (statement,) in query(listing, database):
            query(f"SET synchronous_commit = local; {statement}", database)


def _analyze(jobs: int, *options: str) -> list[str]:
    environment = {**os.environ, "PGOPTIONS": f"{SESSION} -c synchronous_commit=local"}
    done = subprocess.run(["vacuumdb", "--all", f"--jobs={jobs}", *options], env=environment, capture_output=True)
    said = done.stderr.decode(errors="replace").partition("\n")[0]
    return [f"Statistics could not be gathered, so run ANALYZE: {said}"] if done.returncode else []


def _remove_old_files() -> None:
    """They are links to the same files, and would keep what is dropped from being freed."""
    shutil.rmtree(UPGRADE, ignore_errors=True)
    for tablespace in (DATA / "pg_tblspc").iterdir():
        for files in tablespace.glob("PG_[0-9][0-9]_*"):
            if not files.name.startswith(f"PG_{os.environ['PG_MAJOR']}_"):
                shutil.rmtree(files)


def follow_up(request: Json, say: Callable[[str], None]) -> list[str]:
    """Gives its warnings."""
    _run_each(OUTDATED_COLLATIONS)
    say("Gathering first statistics")
    keeps_statistics = int(os.environ["PG_MAJOR"]) >= 18
    warnings = _analyze(request["jobs"], "--analyze-in-stages", *(["--missing-stats-only"] if keeps_statistics else []))
    say("Updating extensions")
    warnings += update_extensions(query, request["pinned"])
    _remove_old_files()
    if not keeps_statistics:
        say("Gathering statistics of partitioned tables")
        _run_each(PARTITIONED_TABLES)
    return warnings
