"""Moves the writes from the source to this cluster. It runs beside the data, so it ends with the operator down too."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from howdah.failure import Failure
from howdah.files import Json
from howdah.importing import carry_over, connections, publisher, schema, subscriber, way_back
from howdah.importing.checks import spare_database
from howdah.importing.server import Server, listed, readable
from howdah.importing.state import HOME, State, save
from howdah.importing.stream import Stream

CAUGHT_UP_SECONDS = 0.5


@contextmanager
def deadline(seconds: float, what: str, *servers: Server) -> Iterator[Callable[[], None]]:
    """Gives a check for loops. A statement that is still running then is cancelled."""
    ended, end = threading.Event(), time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() >= end:
            raise Failure("DeadlinePassed", f"{what} within {seconds:g} s")

    def cancel() -> None:
        while not ended.wait(max(end - time.monotonic(), 0.2)):
            for server in servers:
                server.cancel()

    thread = threading.Thread(target=cancel, daemon=True)
    thread.start()
    try:
        yield check
    except Failure:
        check()
        raise
    finally:
        ended.set()
        thread.join()


def check_complete(streams: list[Stream]) -> None:
    for stream in streams:
        stream.compare_schemas()
        if stream.changes:
            raise Failure("Refused", f"Refused: in the database {stream.database}, {listed(stream.changes)}")
        if tables := listed(map(readable, stream.uncopied())):
            raise Failure("Refused", f"Refused: in the database {stream.database}, {tables} are still being copied")


def _stop_writes(source: Server, own: Server, state: State, streams: list[Stream], check: Callable[[], None]) -> None:
    """It returns when this cluster has all that the source has, and the source's WAL shows no change since."""
    while True:
        connections.end_sessions(source, state, check)
        position = subscriber.catch_up(source, own, state.name, state.databases, check)
        check_complete(streams)
        if not state.verification:
            raise Failure("Refused", "A table was altered after it was compared")
        for stream in streams:
            carry_over.sequences(source, own, stream.database)
            carry_over.unlogged_tables(source, own, stream.database, stream.tables)
            carry_over.extensions_tables(source, own, stream.database)
            carry_over.large_objects(source, own, stream.database)
        # The slots move on next, so a standby must have the rows.
        save(own, state)
        check()
        if not connections.has_sessions(source, state):
            break
    publisher.mark(source, state.databases[0])
    for database in state.databases:
        publisher.advance(source, database, state.slot(database), position)
        if publisher.has_changes(source, database, state.slot(database), state.name):
            raise Failure("NotStopped", f"A superuser still writes to the database {database} on the source")


def cut_over(source: Server, own: Server, state: State, streams: list[Stream], task: Json) -> None:
    """A failure leaves the stage `closing` or `decided`, for whoever comes next to undo or to finish."""
    seconds = task["deadlineSeconds"]
    check_complete(streams)
    connections.check_closable(source, state, "reverse" in task)
    if not (spare := spare_database(source, state.databases)):
        raise Failure("Refused", "Refused: the login may connect to no database from which to open the source again")
    roles = listed(schema.missing_roles(source, own, state.databases[0]))
    state.spare_database = spare
    close, state.reopen_sql = connections.source_scripts(source, state, "reverse" in task)
    state.stage, state.is_reversed, state.result = "closing", "reverse" in task, {"id": task["id"]}
    save(own, state)
    if state.is_reversed:
        way_back.prepare(source, own, state, task["reverse"])
    with deadline(max(seconds, 10), "This cluster did not catch up with the source", source) as check:
        took = float("inf")
        while took > CAUGHT_UP_SECONDS:
            began = time.monotonic()
            subscriber.catch_up(source, own, state.name, state.databases, check)
            took = time.monotonic() - began
    began = time.monotonic()
    try:
        with deadline(seconds, "The cut-over did not finish", source, own) as check:
            source.rows(state.databases[0], close)
            _stop_writes(source, own, state, streams, check)
            if state.is_reversed:
                way_back.make_slots(own, state)
    except Failure:
        # At once, since it may be this cluster that has failed.
        with suppress(Failure):
            reopen_source(source, state)
        raise
    state.stage = "decided"
    save(own, state)
    missing = f" The roles {roles} are only on the source." if roles else ""
    open_own(own, state, f" Writes were stopped for {time.monotonic() - began:.1f} s.{missing}")


def open_own(own: Server, state: State, more: str = "") -> None:
    back = " Changes flow back to the source." if state.is_reversed else ""
    message = f"This cluster takes the writes, and the source is closed.{more}{back}".removesuffix(".")
    state.stage, state.is_open = "opened", True
    state.result = {**(state.result or {}), "phase": "succeeded", "message": message}
    save(own, state, *connections.opening_own(state))


def reopen_source(source: Server, state: State) -> None:
    with closing(source.another()) as spare:
        spare.rows(state.spare_database, state.reopen_sql or "SELECT")


def undo(source: Server, own: Server, state: State, why: str) -> None:
    # The decision of a process that was killed may still be waiting for the standby, unseen.
    if (
        own.value(HOME, "SELECT value ->> 'stage' FROM howdah_import.facts WHERE name = 'state' FOR UPDATE")
        != "closing"
    ):
        return
    reopen_source(source, state)
    for database in state.databases:
        subscriber.unsubscribe(source, database, state.name)
    way_back.remove_own(own, state)
    message = f"{why}. The source takes writes, and nothing is lost"
    state.result = {**(state.result or {}), "phase": "failed", "message": message}
    state.stage, state.is_reversed, state.reopen_sql = "following", False, None
    save(own, state)
