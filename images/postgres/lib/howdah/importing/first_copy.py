"""Fills a volume with a dump of the very moment from which the source's slots keep changes."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from howdah import loader
from howdah.dump_parts import Part
from howdah.failure import Failure
from howdah.files import Json
from howdah.importing import checks, connections, publisher, schema, worker
from howdah.importing.cleanup import clear_source
from howdah.importing.server import Server, array, literal, own_server, source_server
from howdah.importing.state import CREATE, HOME, State, save, writing
from howdah.periodic import every
from howdah.remote import LiveDump
from howdah.scratch import Scratch
from howdah.task import SCRATCH, Task

REPORT_EVERY_SECONDS = 5


class FollowedDump(LiveDump):
    def __init__(self, login: Json, source: Server, state: State) -> None:
        super().__init__(login)
        self._source, self._state = source, state
        self.definitions: dict[str, schema.Definitions] = {}
        # By database, its tables and how many are copied.
        self.counts: dict[str, tuple[int, int]] = {}

    @contextmanager
    def parts(self, database: str, jobs: int, snapshot: str | None = None) -> Iterator[list[Part]]:
        source, name = self._source, self._state.name
        # A slot cannot be read from before its publication was made.
        publisher.publish(source, database, name)
        count = len(publisher.published(source, database, name))
        self.counts[database] = count, 0
        with closing(source.open(database, replication="database")) as sender:
            with source.explaining():
                cursor = sender.cursor()
                # It waits for the transactions that are open, and holds up nobody.
                cursor.execute("SET lock_timeout = 0")
                cursor.execute(f"CREATE_REPLICATION_SLOT {self._state.slot(database)} LOGICAL pgoutput EXPORT_SNAPSHOT")
                snapshot = str(cursor.fetchall()[0][2])
            with source.transaction(database, "ISOLATION LEVEL REPEATABLE READ READ ONLY"):
                source.rows(database, f"SET TRANSACTION SNAPSHOT {literal(snapshot)}")
                self.definitions[database] = schema.definitions_of(source, database)
            with super().parts(database, jobs, snapshot) as parts:
                yield parts
        self.counts[database] = count, count


@contextmanager
def _reporting(source: Server, state: State, dump: FollowedDump) -> Iterator[None]:
    watcher = source.another()

    def progress(database: str, slots: dict[str, Json]) -> Json:
        slot, (tables, copied) = slots.get(state.slot(database), {}), dump.counts.get(database, (None, None))
        lag = slot["end"] - slot["confirmed"] if slot.get("confirmed") else None
        known = {"tables": tables, "tablesCopied": copied, "lagBytes": lag, "heldBytes": slot.get("held")}
        fixed = {"name": database, "slot": state.slot(database), "isStreaming": False}
        return fixed | {name: value for name, value in known.items() if value is not None}

    def report() -> None:
        with suppress(Failure):
            slots = publisher.slots_of(watcher, state.databases[0], state.name)
            worker.tell({"stage": "copying", "databases": [progress(each, slots) for each in state.databases]})
            for database in list(dump.counts):
                publisher.unpublish_keyless(watcher, database, state.name)

    try:
        with closing(watcher), every(REPORT_EVERY_SECONDS, report):
            yield
    finally:
        worker.REPORT.unlink(missing_ok=True)


def _record(request: Json, state: State, dump: FollowedDump) -> None:
    with Scratch(request).running(), closing(own_server(SCRATCH)) as own:
        own.rows(HOME, CREATE)
        for database, theirs in dump.definitions.items():
            publisher.drop_publications(own, database, state.name)
            ours = schema.definitions_of(own, database)
            agreed = {name: [text, ours.get(name)] for name, text in theirs.items()}
            own.rows(HOME, writing(f"definitions of {database}", agreed))
        save(own, state, *connections.closing_own(state))


def copy(request: Json, task: Task) -> Json:
    prefix = request["follow"]["prefix"]
    with worker.replace(), closing(source_server(request["connection"])) as source:
        worker.announce()
        task.say(f"Checking {source.name}")
        # What an interrupted attempt has left must not wait for the checks to pass. An import that still works may.
        if not request["hold"]:
            clear_source(source, prefix)
        found = checks.check(source, request.get("databases"), prefix, request["follow"]["workers"])
        if found.obstacles:
            hint = "`howdah import check` lists all that is in the way"
            raise Failure("ImportBlocked", f"Nothing was changed on the source. {hint}. {'. '.join(found.obstacles)}")
        limits = f"SELECT datname, datconnlimit FROM pg_database WHERE datname = ANY ({array(found.databases)})"
        # Each attempt has a name of its own, so that the data of an earlier one cannot read its slots.
        state = State(
            f"{prefix}_{secrets.token_hex(3)}",
            found.databases,
            checks.spare_database(source, found.databases) or "template1",
            dict(source.rows(found.databases[0], limits)),
        )
        if request["hold"]:
            clear_source(source, prefix, request["follow"].get("systemID"))
        dump = FollowedDump(request["connection"], source, state)
        try:
            with _reporting(source, state, dump):
                result = loader.load(dump, request | {"databases": found.databases}, task)
            _record(request, state, dump)
        except Exception:
            with suppress(Failure):
                clear_source(source, prefix)
            raise
    return result | {"warnings": result["warnings"] + found.warnings}
