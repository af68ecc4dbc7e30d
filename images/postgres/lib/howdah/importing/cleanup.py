"""Removes what the import has made, on either side."""

from contextlib import closing

from howdah.failure import Failure
from howdah.importing import connections, publisher, subscriber, way_back
from howdah.importing.server import Server, own_server
from howdah.importing.state import HOME, State, load, save
from howdah.importing.stream import SERVICE_FILE
from howdah.remote import PROVIDERS
from howdah.task import SCRATCH

OPEN_DATABASES = f"""
SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> 0 AND has_database_privilege(oid, 'CONNECT')
  AND datname NOT IN ('template1', {PROVIDERS})
"""


def stop_following(own: Server, state: State) -> None:
    SERVICE_FILE.unlink(missing_ok=True)
    for database in state.databases:
        subscriber.unsubscribe(own, database, state.name)


def drop_own_slots(source: Server, database: str, prefix: str, own: Server | None = None) -> None:
    """PostgreSQL names the slot of a table that is being copied after the subscriber's system identifier."""
    system = own and own.value(HOME, "SELECT system_identifier FROM pg_control_system()")
    publisher.drop_slots(source, database, f"^({prefix}|pg_[0-9]+_sync_[0-9]+_{system}$)")


def clear_source(source: Server, prefix: str, state: State | None = None, own: Server | None = None) -> None:
    """The slots go first, since they hold WAL. Without a state, every database is looked into."""
    first = state.spare_database if state else source.parameters["dbname"]
    with closing(source.another()) as spare:
        drop_own_slots(spare, first, prefix, own)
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
