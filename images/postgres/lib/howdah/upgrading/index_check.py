"""Rows that were written after the last checks may be out of order, so the new primary checks its indexes itself."""

from collections.abc import Callable
from contextlib import closing

import psycopg2

from howdah.paths import RUN
from howdah.sql import SESSION
from howdah.upgrading.collations import INNER_COLLATIONS

# The system's own collations came with the new server, and so do not show that they have changed.
SUSPECTS = f"""{INNER_COLLATIONS}, suspect AS (
  SELECT oid FROM pg_collation WHERE CASE
    WHEN collprovider = 'd' THEN (SELECT datcollversion <> pg_database_collation_actual_version(oid) FROM pg_database
      WHERE datname = current_database())
    WHEN oid < 16384 THEN collversion IS NOT NULL ELSE collversion <> pg_collation_actual_version(oid) END)
SELECT indexrelid::regclass::text
FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
WHERE indexrelid >= 16384 AND relkind = 'i' AND relpersistence = 'p' AND indisvalid AND amname = 'btree'
  AND (indcollation::oid[] && ARRAY(TABLE suspect)
    OR indexrelid IN (SELECT index_oid FROM inner_collations WHERE collation_oid IN (TABLE suspect)))
"""
# This leaves no extension behind.
AMCHECK = "CREATE FUNCTION pg_temp.check_index(regclass) RETURNS void LANGUAGE c STRICT AS 'amcheck', 'bt_index_check'"
REFRESH = """
SELECT format('ALTER DATABASE %I REFRESH COLLATION VERSION', datname) FROM pg_database
WHERE datname = current_database() AND datcollversion <> pg_database_collation_actual_version(oid)
UNION ALL SELECT format('ALTER COLLATION %s REFRESH VERSION', oid::regcollation) FROM pg_collation
WHERE CASE WHEN oid >= 16384 THEN collversion <> pg_collation_actual_version(oid) END
"""


def _mend(cursor: psycopg2.extensions.cursor, index: str) -> None:
    try:
        cursor.execute("SELECT pg_temp.check_index(to_regclass(%s))", (index,))
    except psycopg2.errors.IndexCorrupted:
        cursor.execute(f"REINDEX INDEX CONCURRENTLY {index}")


def adopt_collations(database: str, say: Callable[[str], None]) -> list[str]:
    """Records their new versions, once every index is in order. Gives a warning for each that is not."""
    options, warnings = f"{SESSION} -c synchronous_commit=local", []
    with closing(psycopg2.connect(host=str(RUN), dbname=database, options=options, client_encoding="UTF8")) as session:
        session.autocommit = True
        cursor = session.cursor()
        cursor.execute(SUSPECTS)
        if suspects := cursor.fetchall():
            cursor.execute(AMCHECK)
        for (index,) in suspects:
            say(f"Checking the order of the index {index}")
            try:
                _mend(cursor, index)
            except psycopg2.Error as error:
                # The whole is done again after a restart of the server.
                if session.closed:
                    raise
                why = error.diag.message_primary
                warnings.append(f"The index {database}.{index} may be out of order, so run REINDEX on it: {why}")
        cursor.execute(REFRESH)
        for (statement,) in [] if warnings else cursor.fetchall():
            cursor.execute(statement)
    return warnings
