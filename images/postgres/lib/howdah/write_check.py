"""Finds out whether a new connection could commit. It writes nothing, so an idle database stays idle."""

import os
from contextlib import closing
from pathlib import Path

import psycopg2

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.files import Json
from howdah.paths import DATA, WAL_DISK
from howdah.session import superuser_options

PATIENCE_SECONDS = 5
# PostgreSQL stops when it cannot make the next WAL segment.
LEAST_FREE_BYTES = 16 * 2**20
# This session's own value is always off.
READ_ONLY = f"""
SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn AND NOT datistemplate AND coalesce(
  (SELECT split_part(entry, '=', 2) FROM pg_db_role_setting, unnest(setconfig) entry
    WHERE setrole = 0 AND setdatabase IN (0, pg_database.oid) AND entry ^@ 'default_transaction_read_only='
    ORDER BY setdatabase DESC LIMIT 1),
  (SELECT setting FROM pg_file_settings WHERE lower(name) = 'default_transaction_read_only' AND applied LIMIT 1)
)::boolean ORDER BY oid LIMIT 10
"""
FACTS = f"""
SELECT current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
    - coalesce(current_setting('reserved_connections', true), '0')::int
    < (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'),
  NOT pg_is_in_recovery() AND current_setting('synchronous_standby_names') <> ''
    AND current_setting('synchronous_commit') NOT IN ('off', 'local')
    AND NOT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync'),
  (SELECT max(age(datfrozenxid)) FROM pg_database) >= 2147483647 - 3000000,
  ARRAY(SELECT slot_name::text FROM pg_replication_slots WHERE NOT temporary AND restart_lsn IS NOT NULL ORDER BY 1),
  ARRAY({READ_ONLY})
"""


def _cause_on(folder: Path) -> str | None:
    disk = os.statvfs(folder)
    if disk.f_flag & os.ST_RDONLY:
        return "DiskReadOnly"
    # A file system that makes inodes as it needs them counts none.
    is_out_of_inodes = disk.f_files > 0 and disk.f_favail == 0
    return "DiskFull" if disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES or is_out_of_inodes else None


def _disk_refusal() -> Json | None:
    if cause := _cause_on(DATA.parent):
        return {"cause": cause}
    return {"cause": cause, "onWALVolume": True} if (cause := _cause_on(WAL_DISK)) else None


def _connection_refusal(error: psycopg2.Error) -> Json:
    said = str(error).partition("FATAL:")[2].strip().partition("\n")[0]
    if not said:
        return {"cause": "NotAnswering"}
    return {"cause": "TooManyConnections" if "too many clients" in said else "ConnectionRefused", "said": said[:300]}


def check() -> Json:
    """A `writeCheck` of the contract."""
    options = superuser_options(statement_timeout=f"{PATIENCE_SECONDS}s", client_encoding="UTF8")
    login = f"dbname=postgres application_name=howdah-write-check connect_timeout={PATIENCE_SECONDS}"
    try:
        with closing(psycopg2.connect(login, options=options)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(FACTS)
            [[*answers, slots, read_only]] = cursor.fetchall()
    except psycopg2.Error as error:
        return {"refusal": _disk_refusal() or _connection_refusal(error)}
    causes = zip(("TooManyConnections", "NoStandby", "Wraparound"), answers, strict=True)
    refusal = _disk_refusal() or next(({"cause": cause} for cause, holds in causes if holds), None)
    found = {"refusal": refusal, "readOnlyByDefault": list(map(from_hex, read_only))}
    return {"slots": slots} | {name: value for name, value in found.items() if value}
