"""Removes what the import has made, on either side."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from howdah.failure import Failure
from howdah.importing import connections, cut_over, publisher, subscriber, way_back
from howdah.importing.checks import spare_database
from howdah.importing.server import Server, own_server
from howdah.importing.state import HOME, State, load, save
from howdah.importing.stream import SERVICE_FILE
from howdah.remote import PROVIDERS
from howdah.task import SCRATCH

LAST_CHANGE_SECONDS = 30
OPEN_DATABASES = f"""
SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> 0 AND has_database_privilege(oid, 'CONNECT')
  AND datname NOT IN ('template1', {PROVIDERS})
"""


def stop_following(own: Server, state: State) -> None:
    SERVICE_FILE.unlink(missing_ok=True)
    for database in state.databases:
        subscriber.unsubscribe(own, database, state.name)


def patience(receiver: Server, state: State) -> Callable[[], None]:
    """Ends the wait for the last change. On the way back, it lasts for as long as changes arrive."""
    seen, since = 0, time.monotonic()

    def check() -> None:
        nonlocal seen, since
        positions = [subscriber.received(receiver, database, state.name) or 0 for database in state.databases]
        if state.is_open and min(positions) > seen:
            seen, since = min(positions), time.monotonic()
        if time.monotonic() - since > LAST_CHANGE_SECONDS:
            raise Failure("NotFollowing", f"The last changes did not reach {receiver.name}")

    return check


def system_of(own: Server) -> str:
    return str(own.value(HOME, "SELECT system_identifier FROM pg_control_system()"))


def drop_own_slots(source: Server, database: str, prefix: str, system: str | None) -> None:
    """PostgreSQL names the slot of a table that is being copied after the subscriber's system identifier."""
    of_tables = f"|pg_[0-9]+_sync_[0-9]+_{system}$" if system else ""
    publisher.drop_slots(source, database, f"^({prefix}{of_tables})")


def clear_source(source: Server, prefix: str, system: str | None = None, state: State | None = None) -> None:
    """The slots go first, since they hold WAL. Without a state, every database is looked into."""
    first = spare_database(source, []) or source.parameters["dbname"]
    with closing(source.another()) as spare:
        drop_own_slots(spare, first, prefix, system)
        databases = state.databases if state else spare.column(first, OPEN_DATABASES)
    for database in databases:
        try:
            source.connection(database)
        except Failure:
            # It is closed for good, or its hba is not for this login. Neither has use for a publication.
            if state and not (state.reopen_sql and not state.is_reversed):
                raise
            continue
        subscriber.unsubscribe(source, database, prefix)
        publisher.drop_publications(source, database, prefix)


def drop_all(source: Server, prefix: str, system: str | None) -> None:
    """For a cluster that is deleted, or has no data yet. It stays as it is, open or closed."""
    SERVICE_FILE.unlink(missing_ok=True)
    own, state = own_server(), None
    with suppress(Failure):
        state = None if own.value(HOME, "SELECT pg_is_in_recovery()") else load(own)
    if state and state.stage in ("closing", "decided"):
        state.stage = "closing"
        save(own, state)
        cut_over.undo(source, own, state, "The cluster was deleted")
    clear_source(source, prefix, system, state)


def drop_other_attempts(source: Server) -> None:
    """The attempt that this cluster's data came from goes on."""
    if state := load(own_server()):
        clear_source(source, f"(?!{state.name}){state.prefix}")


def end_here(own: Server, state: State, *warnings: str) -> None:
    stop_following(own, state)
    way_back.remove_own(own, state)
    opening = [] if state.is_open else connections.opening_own(state)
    state.stage, state.is_open, state.warnings = "ended", True, list(warnings)
    save(own, state, *opening, "DELETE FROM howdah_import.facts WHERE name <> 'state'")


def release_restored() -> list[str]:
    """A backup that was taken during an import is closed, and has its subscriptions. It is in the scratch server."""
    with closing(own_server(SCRATCH)) as own:
        state = load(own)
        if not state or state.stage == "ended":
            return []
        was_open = state.is_open
        state.databases = [
            name for name in own.column(HOME, "SELECT datname FROM pg_database") if name in state.databases
        ]
        state.connection_limits = {name: state.connection_limits[name] for name in state.databases}
        end_here(own, state)
    behind = "The backup was taken before its import's cut-over, so sequences may give values that are in use"
    return [] if was_open else [behind]
