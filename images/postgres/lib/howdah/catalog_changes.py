"""Notices changes to roles, databases, schemas, extensions and privileges. What they should be, the operator knows."""

import hashlib

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.sql import query


def _writes_to(*catalogs: str) -> str:
    """Counts never come back to an earlier value, as the content does when somebody undoes a repair."""
    names = ", ".join(f"'{name}'" for name in catalogs)
    return f"""(SELECT sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
      + pg_stat_get_tuples_deleted(oid)) FROM unnest(ARRAY[{names}]::regclass[]) oid)"""


SHARED = f"""
SELECT current_setting('track_counts')::boolean, pg_postmaster_start_time(),
  {_writes_to("pg_authid", "pg_auth_members", "pg_database", "pg_db_role_setting", "pg_shdescription")}
"""
DATABASES = f"""
SELECT {NAME_IN_HEX}, pg_stat_get_db_stat_reset_time(oid),
  pg_stat_get_db_tuples_inserted(oid) + pg_stat_get_db_tuples_updated(oid) + pg_stat_get_db_tuples_deleted(oid)
FROM pg_database WHERE datallowconn AND NOT datistemplate AND datconnlimit <> -2 ORDER BY oid
"""
# The counts of pg_class move with each temporary table, so its rows' versions are taken instead.
IN_DATABASE = f"""
SELECT {_writes_to("pg_namespace", "pg_extension", "pg_default_acl", "pg_proc", "pg_foreign_table")},
  count(*), sum(xmin::text::bigint) FROM pg_class WHERE relpersistence <> 't'
"""


class Catalogs:
    def __init__(self) -> None:
        self._read: dict[tuple[object, ...], object] = {}

    def version(self) -> str | None:
        """None if PostgreSQL keeps no counts. Only databases that were written to since the last time are opened."""
        [(is_counting, *shared)] = query(SHARED)
        if not is_counting:
            return None
        self._read = {
            (name, reset, writes): self._read.get((name, reset, writes))
            or (name, reset, query(IN_DATABASE, from_hex(name)))
            for name, reset, writes in query(DATABASES)
        }
        return hashlib.sha256(repr([shared, *self._read.values()]).encode()).hexdigest()[:16]
