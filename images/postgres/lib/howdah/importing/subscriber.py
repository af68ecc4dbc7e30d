"""The subscriptions on the side that receives."""

import time
from collections.abc import Callable

from howdah.importing.publisher import mark
from howdah.importing.server import Server, identifier, literal

HERE = "subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())"


def subscriptions(server: Server, database: str, prefix: str) -> list[str]:
    sql = f"SELECT subname FROM pg_subscription WHERE {HERE} AND subname ~ {literal('^' + prefix)}"
    return server.column(database, sql)


def subscribe(server: Server, database: str, name: str, conninfo: str, slot: str, *more: str) -> None:
    # Changes are applied in order, so a position that has been received has been applied up to.
    in_order = ["streaming = off"] if server.version(database) >= 14 else []
    options = ", ".join([f"slot_name = {literal(slot)}", "create_slot = false", "copy_data = false", *in_order, *more])
    publication = f"PUBLICATION {identifier(name)} WITH ({options})"
    server.rows(database, f"CREATE SUBSCRIPTION {identifier(name)} CONNECTION {literal(conninfo)} {publication}")


def unsubscribe(server: Server, database: str, prefix: str) -> None:
    """It leaves the slot, and so needs no connection to the publisher."""
    for name in map(identifier, subscriptions(server, database, prefix)):
        server.rows(database, f"ALTER SUBSCRIPTION {name} DISABLE")
        server.rows(database, f"ALTER SUBSCRIPTION {name} SET (slot_name = NONE)")
        server.rows(database, f"DROP SUBSCRIPTION {name}")


def subscribed(server: Server, database: str, name: str) -> dict[str, bool]:
    """Each table, and whether its rows have been copied."""
    joined = f"pg_subscription_rel JOIN pg_stat_subscription ON subid = srsubid WHERE subname = {literal(name)}"
    return dict(server.rows(database, f"SELECT srrelid::regclass::text, srsubstate IN ('s', 'r') FROM {joined}"))


def received(server: Server, database: str, name: str) -> int | None:
    """None while no worker is connected."""
    workers = "pg_stat_subscription JOIN pg_stat_activity USING (pid) WHERE datname = current_database()"
    position = server.value(
        database, f"SELECT max(received_lsn - '0/0') FROM {workers} AND relid IS NULL AND subname = {literal(name)}"
    )
    return None if position is None else int(position)


def catch_up(publisher: Server, subscriber: Server, name: str, databases: list[str], check: Callable[[], None]) -> int:
    """Waits until every commit so far has been applied, and gives the position. `check` ends the wait by raising."""
    position, pause = mark(publisher, databases[0]), 0.002
    for database in databases:
        while (received(subscriber, database, name) or 0) <= position:
            check()
            time.sleep(pause)
            pause = min(pause * 1.2, 0.5)
    return position
