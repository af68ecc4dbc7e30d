"""Keeps changes flowing from one side to the other, and tells how far they have come."""

import copy
import time
from dataclasses import dataclass, field

from psycopg2.extensions import make_dsn

from howdah.failure import Failure
from howdah.files import Json, write_whole
from howdah.importing import carry_over, publisher, schema, subscriber
from howdah.importing.server import KEEPALIVE, Server, identifier, literal, readable
from howdah.importing.state import HOME, State, read, save, writing
from howdah.importing.tables import Table, publishable, tables_of
from howdah.paths import DATA, RUN

SERVICE = "howdah_import"
# A subscription logs in by this file, and PostgreSQL deletes it whenever it starts. So neither a new primary nor a
# restored backup reads from the source unasked, and no password is in the catalog.
SERVICE_FILE = DATA / "base/pgsql_tmp/pgsql_tmp.howdah_import"
PASSWORD_FILE = RUN / "import/pgpass"
# The share of the time that may go into reading both catalogs.
SCHEMA_SHARE = 1 / 20


def slot_lost(server: Server, database: str) -> Failure:
    why = "as happens when it fails over or passes max_slot_wal_keep_size"
    return Failure("SlotLost", f"The slot for the database {database} is gone from {server.name}, {why}")


@dataclass
class Stream:
    """Of one database. The source publishes, and after a cut-over with a way back this cluster does."""

    source: Server
    own: Server
    state: State
    database: str
    changes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # Rises when a table's definition has changed on both sides.
    revision: int = 0
    _next_comparison: float = 0

    @property
    def sides(self) -> tuple[Server, Server]:
        return (self.own, self.source) if self.state.is_open else (self.source, self.own)

    def compare_schemas(self) -> None:
        began, (sender, receiver) = time.monotonic(), self.sides
        fact = f"definitions of {self.database}"
        before = read(self.own, fact) or {}
        agreed = copy.deepcopy(before)
        theirs, ours = (schema.definitions_of(side, self.database) for side in (self.source, self.own))
        if self.state.is_open:
            # Only what keeps rows from being applied matters to the old server.
            exact = {name: text for name, text in ours.items() if name.startswith(schema.EXACT_KINDS)}
            changes = schema.compare(exact, theirs, {})
        else:
            changes = schema.compare(theirs, ours, agreed)
        self.tables = tables_of(sender, self.database)
        followed = subscriber.subscribed(receiver, self.database, self.state.name)
        logged = [table for table in self.tables if not table.is_unlogged]
        changes += [f"table {readable(each.name)} has no replica identity" for each in logged if not each.has_identity]
        if self.state.is_open:
            changes += [f"table {readable(each.name)} is not sent back" for each in logged if each.name not in followed]
        self.changes = changes
        # The same DDL may give each side other rows, as a new column with a random default does.
        if any(name.startswith("table ") and pair != before.get(name) for name, pair in agreed.items()):
            self.revision, self.state.verification = self.revision + 1, None
            save(self.own, self.state)
        if agreed != before:
            self.own.rows(HOME, writing(fact, agreed))
        self._next_comparison = time.monotonic() + (time.monotonic() - began) / SCHEMA_SHARE

    def keep_tables(self) -> None:
        """A table that has lost its key stops being published. One that both sides have is copied, and followed."""
        if time.monotonic() < self._next_comparison:
            return
        self.compare_schemas()
        database, name, (sender, _) = self.database, self.state.name, self.sides
        wanted, published = publishable(self.tables), publisher.published(sender, database, name)
        publisher.alter_publication(sender, database, name, "DROP", published - wanted)
        if self.state.is_open:
            return carry_over.sequences(self.own, self.source, database)
        published &= wanted
        ours = {table.name: table.columns for table in tables_of(self.own, database)}
        alike = {table.name for table in self.tables if ours.get(table.name) == table.columns}
        self._refresh(published, set(ours))
        # Not before the subscription has forgotten it, or it would not be copied again.
        added = (wanted & alike) - published - subscriber.subscribed(self.own, database, name).keys()
        publisher.alter_publication(sender, database, name, "ADD", added)
        self._refresh(published | added, set(ours))

    def _refresh(self, published: set[str], existing: set[str]) -> None:
        followed = subscriber.subscribed(self.own, self.database, self.state.name).keys()
        if published == followed or not published <= existing:
            return
        for table in published - followed:
            self.own.rows(self.database, f"SET LOCAL session_replication_role = replica; DELETE FROM ONLY {table}")
        self.own.rows(self.database, f"ALTER SUBSCRIPTION {identifier(self.state.name)} REFRESH PUBLICATION")

    def uncopied(self) -> set[str]:
        followed = subscriber.subscribed(self.sides[1], self.database, self.state.name)
        published = publisher.published(self.sides[0], self.database, self.state.name)
        return {name for name in publishable(self.tables) if not followed.get(name) or name not in published}

    def progress(self, slots: dict[str, Json]) -> Json:
        own = [slot for name, slot in slots.items() if name.removesuffix("_live") == self.state.slot(self.database)]
        position = subscriber.received(self.sides[1], self.database, self.state.name)
        count = len(publishable(self.tables))
        return {
            "name": self.database,
            "slot": self.state.slot(self.database),
            "isStreaming": position is not None,
            "tables": count,
            "tablesCopied": count - len(self.uncopied()),
            "lagBytes": max(own[0]["end"] - max(position or 0, *(slot["confirmed"] for slot in own)), 0),
            "heldBytes": max(slot["held"] or 0 for slot in own),
        }


def _write_login(source: Server) -> None:
    given = KEEPALIVE | source.parameters
    if any("\n" in value for value in given.values()):
        raise Failure("BadSecret", "A value in the Secret has a line break")
    password = given.pop("password", "").replace("\\", "\\\\").replace(":", "\\:")
    write_whole(PASSWORD_FILE, f"*:*:*:*:{password}\n")
    lines = "".join(f"{name}={value}\n" for name, value in (given | {"passfile": str(PASSWORD_FILE)}).items())
    write_whole(SERVICE_FILE, f"[{SERVICE}]\n{lines}")
    link = DATA.home() / ".pg_service.conf"
    if not link.is_symlink():
        link.symlink_to(SERVICE_FILE)


def attach(source: Server, own: Server, state: State) -> None:
    """Has each database follow the source, and confirms to the source what a standby has.

    Changes are applied without waiting for a standby, so a failover may lose some that the subscription has confirmed
    to its slot. That slot is therefore only a copy of another, which stays behind, and is made anew after each start.
    """
    first = state.databases[0]
    if not SERVICE_FILE.exists():
        publisher.drop_slots(source, first, f"^{state.name}_[0-9]+_live$")
    slots = publisher.slots_of(source, first, state.name)
    for database in state.databases:
        slot = state.slot(database)
        if slots.get(slot, {"isLost": True})["isLost"]:
            raise slot_lost(source, database)
        if f"{slot}_live" not in slots:
            source.rows(database, f"SELECT pg_copy_logical_replication_slot({literal(slot)}, '{slot}_live')")
    _write_login(source)
    try:
        # This is the session that found PostgreSQL to be the primary, so it has not started anew since.
        own.rows(HOME, "SET LOCAL synchronous_commit = on; SELECT pg_logical_emit_message(true, 'howdah', ''::text)")
    except Failure:
        SERVICE_FILE.unlink(missing_ok=True)
        raise
    for database in state.databases:
        slot = state.slot(database)
        if (confirmed := slots.get(f"{slot}_live", {}).get("confirmed") or 0) > slots[slot]["confirmed"]:
            publisher.advance(source, database, slot, confirmed)
        if not subscriber.subscriptions(own, database, state.name):
            # As the superuser, since row security would stop a table's owner.
            as_owner = ["run_as_owner = true"] if own.version(HOME) >= 16 else []
            conninfo = make_dsn(service=SERVICE, dbname=database)
            subscriber.subscribe(own, database, state.name, conninfo, f"{slot}_live", *as_owner)
