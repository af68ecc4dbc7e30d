"""What the new primary does while it serves. Each part may be done again."""

import os
import shutil
from collections.abc import Callable
from typing import Any

import psycopg2

from howdah.analyze import analyze_partitioned_tables, analyze_tables
from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.files import Json
from howdah.paths import DATA, RUN, UPGRADE
from howdah.sql import query
from howdah.upgrading.index_check import adopt_collations

# Runs a statement in a database.
Query = Callable[[str, str], list[Any]]

OUTDATED_EXTENSIONS = """
SELECT name, format('ALTER EXTENSION %I UPDATE', name) FROM pg_available_extensions
WHERE installed_version <> default_version ORDER BY name
"""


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


def _remove_old_files() -> None:
    """They are links to the same files, and would keep what is dropped from being freed."""
    shutil.rmtree(UPGRADE, ignore_errors=True)
    for tablespace in (DATA / "pg_tblspc").iterdir():
        for files in tablespace.glob("PG_[0-9][0-9]_*"):
            if not files.name.startswith(f"PG_{os.environ['PG_MAJOR']}_"):
                shutil.rmtree(files)


def follow_up(request: Json, say: Callable[[str], None]) -> list[str]:
    """Gives its warnings."""
    say("Gathering first statistics")
    keeps_statistics = int(os.environ["PG_MAJOR"]) >= 18
    missing_only = ["--missing-stats-only"] if keeps_statistics else []
    warnings = analyze_tables(RUN, request["jobs"], "--analyze-in-stages", *missing_only)
    for database in _databases(query):
        warnings += adopt_collations(database, say)
    say("Updating extensions")
    warnings += update_extensions(query, request["pinned"])
    _remove_old_files()
    if not keeps_statistics:
        say("Gathering statistics of partitioned tables")
        warnings += analyze_partitioned_tables(RUN)
    return warnings
