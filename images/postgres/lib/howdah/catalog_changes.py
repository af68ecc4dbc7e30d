"""Notices changes to roles, databases, schemas, extensions and privileges. What they should be, the operator knows."""

import hashlib

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.sql import query


def _writes_to(*catalogs: str) -> str:
    """Counts never come back to an earlier value, as the content does when somebody undoes a repair."""
    names = ", ".join(f"'{name}'" for name in catalogs)
    return f"""(SELECT sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
      + pg_stat_get_tuples_deleted(oid)) FROM unnest(ARRAY[{names}]::regclass[]) oid)"""


def _versions_in(rows: str) -> str:
    return f"(SELECT ARRAY[count(*), sum(xmin::text::bigint)] FROM {rows})"


PATIENCE = "SET statement_timeout = '5s';"
SHARED_CATALOGS = ("pg_authid", "pg_auth_members", "pg_database", "pg_db_role_setting", "pg_shdescription")
# A session holds its counts back for as long as it is in a transaction.
SHARED = f"""{PATIENCE}
SELECT current_setting('track_counts')::boolean, pg_postmaster_start_time(), {_writes_to(*SHARED_CATALOGS)},
  {", ".join(map(_versions_in, SHARED_CATALOGS))}
"""
# A login that waits for a lock keeps its connection slot, even after the client has given up.
DATABASES = f"""{PATIENCE}
SELECT {NAME_IN_HEX}, pg_stat_get_db_stat_reset_time(oid),
  pg_stat_get_db_tuples_inserted(oid) + pg_stat_get_db_tuples_updated(oid) + pg_stat_get_db_tuples_deleted(oid),
  oid IN (SELECT CASE locktype WHEN 'object' THEN objid ELSE database END FROM pg_locks
    WHERE mode IN ('ShareLock', 'AccessExclusiveLock') AND (classid = 'pg_database'::regclass OR relation < 16384))
FROM pg_database WHERE datallowconn AND datname <> 'template1' AND datconnlimit <> -2 ORDER BY oid
"""
# The counts of pg_class move with each temporary table.
IN_DATABASE = f"""{PATIENCE}
SELECT {_writes_to("pg_namespace", "pg_extension", "pg_default_acl", "pg_proc", "pg_foreign_table")},
  {_versions_in("pg_class WHERE relpersistence <> 't'")}
"""


class Catalogs:
    def __init__(self) -> None:
        # By database: its count of writes when it was last opened, and what was found in it.
        self._read: dict[str, tuple[object, object]] = {}

    def version(self) -> str | None:
        """None if PostgreSQL keeps no counts. Only databases that were written to since the last time are opened."""
        [(is_counting, *shared)] = query(SHARED)
        if not is_counting:
            return None
        found = []
        for name, reset, writes, is_locked in query(DATABASES):
            if not is_locked and self._read.get(name, (None, None))[0] != (reset, writes):
                self._read[name] = (reset, writes), (reset, query(IN_DATABASE, from_hex(name)))
            found.append((name, self._read.get(name, (None, None))[1]))
        self._read = {name: self._read[name] for name, _ in found if name in self._read}
        return hashlib.sha256(repr([shared, found]).encode()).hexdigest()[:16]
