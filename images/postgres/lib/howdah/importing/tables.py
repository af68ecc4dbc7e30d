"""The tables of a database, and whether logical replication can carry them."""

from dataclasses import dataclass

from howdah.importing.server import Server

USERS_SCHEMA = "nspname !~ '^(pg_.*|information_schema|howdah|howdah_import)$'"


def in_no_extension(catalog: str, oid: str) -> str:
    return (
        f"NOT EXISTS (SELECT FROM pg_depend WHERE classid = '{catalog}'::regclass AND objid = {oid} AND deptype = 'e')"
    )


RELATIONS = f"""(
  SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE {USERS_SCHEMA} AND {in_no_extension("pg_class", "c.oid")}
) c"""
COLUMNS = "FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped"
IN_KEY = "attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])"
# A subscriber finds the row of a table with no key by comparing every column.
WITHOUT_EQUALITY = "'{json,jsonpath,xml,point,line,lseg,box,path,polygon,circle,txid_snapshot}'::regtype[]"
TABLES = f"""
SELECT c.oid::regclass::text, relpersistence = 'u',
  ARRAY(SELECT quote_ident(attname) {COLUMNS} ORDER BY attname),
  ARRAY(SELECT quote_ident(attname) {COLUMNS} AND attgenerated = '' ORDER BY attname),
  ARRAY(SELECT quote_ident(attname) {COLUMNS} AND {IN_KEY} ORDER BY attname),
  CASE relreplident
    WHEN 'n' THEN false
    WHEN 'f' THEN NOT EXISTS (
      SELECT {COLUMNS} AND (
        attgenerated <> '' AND ({IN_KEY} OR current_setting('server_version_num')::int >= 180000)
        OR indexrelid IS NULL AND EXISTS (
          SELECT FROM pg_type t WHERE t.oid = atttypid AND ARRAY[t.oid, typelem,
            typbasetype]::regtype[] && {WITHOUT_EQUALITY})))
    ELSE indexrelid IS NOT NULL AND NOT EXISTS (SELECT {COLUMNS} AND attgenerated <> '' AND {IN_KEY})
  END,
  relpages
FROM {RELATIONS}
LEFT JOIN pg_index ON indrelid = c.oid AND indisvalid AND indimmediate
  AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END
WHERE relkind = 'r' ORDER BY c.oid
"""


@dataclass(frozen=True)
class Table:
    """Its names are quoted for SQL. A partition is a table, and its parent is none."""

    name: str
    is_unlogged: bool
    columns: list[str]
    written_columns: list[str]
    key: list[str]
    has_identity: bool
    pages: int


def tables_of(server: Server, database: str) -> list[Table]:
    return [Table(*row) for row in server.rows(database, TABLES)]


def publishable(tables: list[Table]) -> set[str]:
    """To publish a table with no replica identity would make its updates and deletes fail."""
    return {table.name for table in tables if table.has_identity and not table.is_unlogged}
