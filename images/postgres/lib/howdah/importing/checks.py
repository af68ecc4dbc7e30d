"""Finds what is in the way of following a source. It only reads."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from howdah.failure import Failure
from howdah.importing.server import Server, array, listed, literal, readable
from howdah.importing.tables import COLUMNS, RELATIONS, tables_of
from howdah.remote import PROVIDERS

OLDEST_VERSION = 12
SLOTS_FOR_EACH_DATABASE = 2
NAME = "SELECT c.oid::regclass::text"
OBSTACLES = {
    f"{NAME} FROM {RELATIONS} WHERE relkind = 'r' AND NOT pg_has_role(relowner, 'USAGE')": (
        "The login does not own the tables {}, and so cannot publish them. Grant it their owners' roles"
    ),
    f"""{NAME} FROM {RELATIONS} WHERE relkind IN ('r', 'p', 'S')
      AND NOT (has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE'))""": (
        "The login may not read {}. Grant it their owners' roles, and USAGE on their schemas"
    ),
    f"{NAME} FROM {RELATIONS} WHERE relkind = 'r' AND row_security_active(c.oid)": (
        "Row security hides rows of {} from the login. Give it BYPASSRLS, or use NO FORCE ROW LEVEL SECURITY"
    ),
    f"""{NAME} FROM {RELATIONS}
      WHERE EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled IN ('A', 'R'))""": (
        "The tables {} have triggers that would fire again on the copy. Use ENABLE TRIGGER without ALWAYS or REPLICA"
    ),
    """SELECT oid::text FROM pg_largeobject_metadata WHERE NOT pg_has_role(lomowner, 'USAGE') AND NOT EXISTS (
      SELECT FROM aclexplode(lomacl) WHERE privilege_type = 'SELECT'
      AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END)""": (
        "The login may not read the large objects {}. Grant it their owners' roles"
    ),
    """SELECT current_database() FROM pg_database WHERE datname = current_database()
      AND NOT (pg_has_role(datdba, 'USAGE') AND has_database_privilege(oid, 'CREATE'))""": (
        "The login does not own {}, and so can neither publish nor close it. Grant it the owner's role"
    ),
}
WARNINGS = {
    f"{NAME} FROM {RELATIONS} WHERE relkind = 'r' AND relpersistence = 'u'": (
        "The unlogged tables {} are not followed. The cut-over copies them while writes are stopped"
    ),
    f"{NAME} FROM {RELATIONS} WHERE relkind = 'm'": (
        "The materialized views {} are not followed. The cut-over refreshes them just before it stops writes"
    ),
    "SELECT count(*)::text FROM pg_largeobject_metadata HAVING count(*) > 0": (
        "There are {} large objects, which are not followed. The cut-over reads them all while writes are stopped"
    ),
    "SELECT unnest(extconfig)::regclass::text FROM pg_extension": (
        "The tables {} belong to extensions and are not followed. The cut-over copies them while writes are stopped"
    ),
    f"""{NAME} FROM {RELATIONS} WHERE relkind = 'r' AND relreplident = 'f' AND relpages > 1000
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid) AND EXISTS (SELECT {COLUMNS})""": (
        "The tables {} are large and have no index, so the copy reads all of one for each update or delete"
    ),
}
SUBSCRIPTIONS = """
SELECT subname FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE subenabled AND datname = ANY ({})
"""
FACTS = """
SELECT current_setting('wal_level'), pg_is_in_recovery(),
  current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots WHERE slot_name !~ {own}),
  current_setting('max_wal_senders')::int - (SELECT count(*) FROM pg_stat_replication WHERE application_name !~ {own}),
  coalesce(current_setting('max_slot_wal_keep_size', true), '-1'), pg_has_role('pg_signal_backend', 'USAGE')
"""


@dataclass
class Findings:
    databases: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def spare_database(source: Server, databases: list[str]) -> str | None:
    """One that is not moved, and so stays open for Howdah when the others are closed."""
    for name in (each for each in (source.parameters["dbname"], "postgres", "template1") if each not in databases):
        try:
            source.open(name).close()
        except Failure:
            continue
        return name
    return None


def _default_databases(source: Server, existing: list[str]) -> list[str]:
    """`postgres` is only moved if it has something to move."""
    return [
        name
        for name in existing
        if name != "template1" and (name != "postgres" or source.value(name, f"SELECT true FROM {RELATIONS} LIMIT 1"))
    ]


def _check_server(source: Server, found: Findings, prefix: str, workers: int) -> None:
    first, count = source.parameters["dbname"], len(found.databases)
    [(level, is_standby, slots, senders, limit, may_signal)] = source.rows(
        first, FACTS.format(own=literal(f"^{prefix}"))
    )
    # The last of each is for a table that is copied later.
    slots_needed, needed = SLOTS_FOR_EACH_DATABASE * count + 1, count + 1
    obstacles = {
        f"wal_level is {level}, and must be logical. A managed service has a flag for that": level != "logical",
        "The source is a standby. Name its primary": is_standby,
        f"The source has {slots} free replication slots, and {slots_needed} are needed. Raise max_replication_slots": (
            slots < slots_needed
        ),
        f"The source has {senders} free WAL senders, and {needed} are needed. Raise max_wal_senders": senders < needed,
        f"This cluster has {workers} replication workers, and {needed} are needed. "
        "Raise its parameters max_logical_replication_workers and max_worker_processes": workers < needed,
        "The login may connect neither to template1 nor to another database that is not moved, from which a cut-over "
        "that fails would open the source again": not spare_database(source, found.databases),
    }
    found.obstacles += [text for text, holds in obstacles.items() if holds]
    try:
        source.open(first, replication="database").close()
    except Failure as failure:
        found.obstacles.append(f"The login may not replicate. Give it REPLICATION, or its provider's role. {failure}")
    subscriptions = source.column(first, SUBSCRIPTIONS.format(array(found.databases)))
    warnings = {
        "max_slot_wal_keep_size sets no limit, so the source keeps all WAL while the import is held up": limit == "-1",
        "The login lacks pg_signal_backend, so a cut-over can only end the sessions of its own roles": not may_signal,
        f"The subscriptions {listed(subscriptions)} write to the source. Disable them before the cut-over": (
            subscriptions
        ),
    }
    found.warnings += [text for text, holds in warnings.items() if holds]


def _check_database(source: Server, database: str, found: Findings) -> None:
    def named(names: list[str]) -> str:
        # Each is named, since each must be mended.
        return ", ".join(map(readable, names))

    share = Path(f"/usr/share/postgresql/{os.environ['PG_MAJOR']}/extension")
    extensions = source.column(database, "SELECT extname FROM pg_extension")
    obstacles = {
        "The tables {} have no replica identity that the copy can use. Give each a primary key, or REPLICA IDENTITY "
        "FULL if it has no generated, json, xml or geometric column": [
            table.name for table in tables_of(source, database) if not table.has_identity and not table.is_unlogged
        ],
        "The image lacks the extensions {}. Use an image that has them, or drop them on the source": [
            name for name in extensions if not (share / f"{name}.control").exists()
        ],
        **{text: source.column(database, sql) for sql, text in OBSTACLES.items()},
    }
    warnings = {text: source.column(database, sql) for sql, text in WARNINGS.items()}
    where = f"In the database {database}: "
    found.obstacles += [where + text.format(named(names)) for text, names in obstacles.items() if names]
    found.warnings += [where + text.format(listed(map(readable, names))) for text, names in warnings.items() if names]


def check(source: Server, wanted: list[str] | None, prefix: str, workers: int) -> Findings:
    """What an earlier attempt left under `prefix` counts as free."""
    first, ours = source.parameters["dbname"], int(os.environ["PG_MAJOR"])
    if not OLDEST_VERSION <= (version := source.version(first)) <= ours:
        return Findings(obstacles=[f"The source has PostgreSQL {version}, and must have {OLDEST_VERSION} to {ours}"])
    existing = source.column(
        first, f"SELECT datname FROM pg_database WHERE datallowconn AND datname NOT IN ({PROVIDERS}) ORDER BY 1"
    )
    found = Findings(wanted or _default_databases(source, existing))
    if missing := [name for name in found.databases if name not in existing or name == "template1"]:
        return Findings(obstacles=[f"There is no database {missing[0]} to follow. The source has {listed(existing)}"])
    if not found.databases:
        return Findings(obstacles=["The source has no database to follow"])
    _check_server(source, found, prefix, workers)
    for database in found.databases:
        try:
            _check_database(source, database, found)
        except Failure as failure:
            found.obstacles.append(f"The database {database} cannot be read. {failure}")
    return found
