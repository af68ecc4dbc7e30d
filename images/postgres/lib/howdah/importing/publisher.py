"""The publications and slots on the side that sends."""

import re
import time
from collections.abc import Iterable
from itertools import batched

from howdah.failure import Failure
from howdah.files import Json
from howdah.importing.server import Server, identifier, literal
from howdah.importing.tables import publishable, tables_of

# Each table takes a lock, and a transaction has only so many.
TABLES_AT_ONCE = 200
DROP_ATTEMPTS = 100
SLOTS = """
SELECT slot_name, json_build_object(
  'isLost', restart_lsn IS NULL OR coalesce(to_jsonb(s) ->> 'wal_status', '') = 'lost',
  'confirmed', confirmed_flush_lsn - '0/0', 'held', pg_current_wal_lsn() - restart_lsn, 'end',
    pg_current_wal_lsn() - '0/0')
FROM pg_replication_slots s WHERE slot_name ~ {}
"""


def lsn(position: int) -> str:
    return f"'{position >> 32:X}/{position & 0xFFFFFFFF:X}'::pg_lsn"


def published(server: Server, database: str, name: str) -> set[str]:
    sql = "SELECT prrelid::regclass::text FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid"
    return set(server.column(database, f"{sql} WHERE pubname = {literal(name)}"))


def alter_publication(server: Server, database: str, name: str, verb: str, tables: Iterable[str]) -> None:
    for some in batched(sorted(tables), TABLES_AT_ONCE, strict=False):
        only = ", ".join(f"ONLY {table}" for table in some)
        server.rows(database, f"ALTER PUBLICATION {identifier(name)} {verb} TABLE {only}")


def publish(server: Server, database: str, name: str) -> None:
    server.rows(database, f"CREATE PUBLICATION {identifier(name)}")
    alter_publication(server, database, name, "ADD", publishable(tables_of(server, database)))


def drop_publications(server: Server, database: str, prefix: str) -> None:
    for name in server.column(database, f"SELECT pubname FROM pg_publication WHERE pubname ~ {literal('^' + prefix)}"):
        server.rows(database, f"DROP PUBLICATION {identifier(name)}")


def slots_of(server: Server, database: str, prefix: str) -> dict[str, Json]:
    return dict(server.rows(database, SLOTS.format(literal(f"^{re.escape(prefix)}"))))


def drop_slots(server: Server, database: str, pattern: str) -> None:
    """Of any database. Whoever uses one is ended first."""
    matching = f"FROM pg_replication_slots WHERE slot_name ~ {literal(pattern)}"
    for _ in range(DROP_ATTEMPTS):
        try:
            server.rows(database, f"SELECT pg_terminate_backend(active_pid) {matching}")
            server.rows(database, f"SELECT pg_drop_replication_slot(slot_name) {matching} AND NOT active")
        except Failure as failure:
            if "is active for PID" not in str(failure):
                raise
        if not server.value(database, f"SELECT count(*) {matching}"):
            return
        time.sleep(0.05)
    raise Failure("SlotInUse", f"A slot on {server.name} is still in use")


def mark(server: Server, database: str) -> int:
    """Gives a position in the WAL that is after every commit so far, and is on disk."""
    return int(server.value(database, "SELECT pg_logical_emit_message(true, 'howdah', ''::text) - '0/0'"))


def advance(server: Server, database: str, slot: str, position: int) -> None:
    server.rows(database, f"SELECT pg_replication_slot_advance({literal(slot)}, {lsn(position)})")


def has_changes(server: Server, database: str, slot: str, name: str) -> bool:
    """Whether a published table has changed after the slot's position. A message's first byte says what it is."""
    options = f"'proto_version', '1', 'publication_names', {literal(name)}"
    changes = f"pg_logical_slot_peek_binary_changes({literal(slot)}, NULL, NULL, {options})"
    return bool(server.value(database, f"SELECT count(*) FROM {changes} WHERE chr(get_byte(data, 0)) ~ '[IUDT]'"))


def unpublish_keyless(server: Server, database: str, name: str) -> None:
    """For as long as such a table is published, its updates and deletes fail."""
    keyless = published(server, database, name) - publishable(tables_of(server, database))
    alter_publication(server, database, name, "DROP", keyless)
