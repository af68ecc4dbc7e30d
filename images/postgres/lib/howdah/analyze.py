"""Gathers the planner's statistics in every database. Each function gives a warning if it fails."""

import os
import subprocess
from pathlib import Path

import psycopg2

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.sql import SESSION, query

PARTITIONED_TABLES = "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'p' AND NOT relispartition"
FAILED = "Statistics could not be gathered, so run ANALYZE: "


def analyze_tables(socket: Path, jobs: int, *options: str) -> list[str]:
    environment = {**os.environ, "PGHOST": str(socket), "PGOPTIONS": f"{SESSION} -c synchronous_commit=local"}
    done = subprocess.run(["vacuumdb", "--all", f"--jobs={jobs}", *options], env=environment, capture_output=True)
    said = done.stderr.decode(errors="replace")
    return [FAILED + said[max(said.find("vacuumdb: error:"), 0) :].partition("\n")[0]] if done.returncode else []


def analyze_partitioned_tables(socket: Path) -> list[str]:
    """Neither vacuumdb nor autovacuum analyzes these."""
    try:
        for (name,) in query(f"SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn", socket=socket):
            for (table,) in query(PARTITIONED_TABLES, from_hex(name), socket):
                query(f"SET synchronous_commit = local; ANALYZE {table}", from_hex(name), socket)
    except psycopg2.Error as error:
        return [f"{FAILED}{error.diag.message_primary or error}"]
    return []
