"""Copies what logical replication leaves out."""

from itertools import batched
from tempfile import TemporaryFile

from howdah.importing.server import Server, literal
from howdah.importing.tables import COLUMNS, RELATIONS, Table
from howdah.paths import DATA

SEQUENCES_AT_ONCE = 200
PIECE_BYTES = 16 * 2**20
OF_EXTENSIONS = "pg_extension, unnest(extconfig, extcondition) config (id, condition) JOIN pg_class c ON c.oid = id"
SEQUENCES = f"""
SELECT c.oid::regclass::text FROM {RELATIONS} WHERE relkind = 'S'
UNION SELECT c.oid::regclass::text FROM {OF_EXTENSIONS} WHERE relkind = 'S'
"""
EXTENSIONS_TABLES = f"""
SELECT c.oid::regclass::text, ARRAY(SELECT quote_ident(attname) {COLUMNS} AND attgenerated = ''), condition
FROM {OF_EXTENSIONS} WHERE relkind = 'r'
"""
LARGE_OBJECTS = """
SELECT oid, hashtextextended(encode(sha256(lo_get(oid)), 'hex'), 0), lomowner::regrole::text, ARRAY(
  SELECT privilege_type || ' ON LARGE OBJECT ' || oid || ' TO '
    || CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
  FROM aclexplode(lomacl) WHERE grantee <> lomowner ORDER BY grantee::regrole::text COLLATE "C", privilege_type)
FROM pg_largeobject_metadata
"""


def sequences(sender: Server, receiver: Server, database: str) -> None:
    on_both = set(sender.column(database, SEQUENCES)) & set(receiver.column(database, SEQUENCES))
    for some in batched(sorted(on_both), SEQUENCES_AT_ONCE, strict=False):
        reading = " UNION ALL ".join(f"SELECT {literal(name)}, last_value, is_called FROM {name}" for name in some)
        setting = (
            f"setval({literal(name)}, {last}, {called})" for name, last, called in sender.rows(database, reading)
        )
        receiver.rows(database, f"SELECT {', '.join(setting)}")


def _replace_rows(source: Server, own: Server, database: str, table: str, columns: list[str], where: str = "") -> None:
    names, as_bytes = ", ".join(columns), "(ENCODING 'SQL_ASCII')"
    # /tmp may be small, and PostgreSQL's own volume has had room for the table.
    with TemporaryFile(dir=DATA.parent) as file:
        with source.explaining():
            reading = f"COPY (SELECT {names} FROM ONLY {table} {where}) TO STDOUT {as_bytes}"
            source.connection(database).cursor().copy_expert(reading, file)
        file.seek(0)
        with own.transaction(database), own.explaining():
            own.rows(database, f"SET LOCAL session_replication_role = replica; DELETE FROM ONLY {table} {where}")
            own.connection(database).cursor().copy_expert(f"COPY {table} ({names}) FROM STDIN {as_bytes}", file)


def unlogged_tables(source: Server, own: Server, database: str, tables: list[Table]) -> None:
    for table in (each for each in tables if each.is_unlogged):
        _replace_rows(source, own, database, table.name, table.written_columns)


def extensions_tables(source: Server, own: Server, database: str) -> None:
    """The rows that an extension calls the user's. The two sides may have different versions of it."""
    theirs = {table: columns for table, columns, _ in source.rows(database, EXTENSIONS_TABLES)}
    for table, columns, where in own.rows(database, EXTENSIONS_TABLES):
        if table in theirs:
            _replace_rows(source, own, database, table, [each for each in columns if each in theirs[table]], where)


def _copy_large_object(source: Server, own: Server, database: str, oid: int) -> None:
    offset = 0
    while piece := source.value(database, f"SELECT encode(lo_get({oid}, {offset}, {PIECE_BYTES}), 'hex')"):
        own.rows(database, f"SELECT lo_put({oid}, {offset}, decode('{piece}', 'hex'))")
        offset += PIECE_BYTES


def large_objects(source: Server, own: Server, database: str) -> None:
    with source.transaction(database, "ISOLATION LEVEL REPEATABLE READ READ ONLY"):
        theirs, ours = ({row[0]: row for row in side.rows(database, LARGE_OBJECTS)} for side in (source, own))
        for oid in (oid for oid, row in ours.items() if theirs.get(oid) != row):
            own.rows(database, f"SELECT lo_unlink({oid})")
        for oid, _, owner, grants in (row for oid, row in theirs.items() if ours.get(oid) != row):
            rights = [f"ALTER LARGE OBJECT {oid} OWNER TO {owner}", *(f"GRANT {grant}" for grant in grants)]
            own.rows(database, ";".join([f"SELECT lo_create({oid})", *rights]))
            _copy_large_object(source, own, database, oid)


def materialized_views(source: Server, own: Server, database: str) -> None:
    """A view is younger than those that it reads."""
    views = f"SELECT c.oid::regclass::text FROM {RELATIONS} WHERE relkind = 'm'"
    populated = source.column(database, f"{views} AND relispopulated")
    for name in own.column(database, f"{views} ORDER BY c.oid"):
        if name in populated:
            own.rows(database, f"REFRESH MATERIALIZED VIEW {name}")
