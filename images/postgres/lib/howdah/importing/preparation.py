"""The long work of a verification or a cut-over, in a thread, so that the import is kept going meanwhile."""

import threading
import time
from contextlib import closing
from functools import partial

from howdah.failure import Failure
from howdah.files import Json
from howdah.importing import carry_over, subscriber
from howdah.importing.server import Server, readable
from howdah.importing.state import HOME, State
from howdah.importing.tables import tables_of
from howdah.importing.verification import Comparison

CATCH_UP_SECONDS = 600
# A cut-over verifies again, unless that takes long and was done lately.
QUICK_SECONDS = 120
VALID_SECONDS = 24 * 3600


def timeline_of(own: Server) -> str:
    return str(own.value(HOME, "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)"))


def still_holds(verification: Json | None, timeline: str) -> bool:
    if not verification or verification["differing"] or verification["timeline"] != timeline:
        return False
    return bool(verification["seconds"] > QUICK_SECONDS and time.time() - verification["finished"] < VALID_SECONDS)


class Preparation(threading.Thread):
    def __init__(self, source: Server, own: Server, state: State, task: Json) -> None:
        super().__init__(daemon=True)
        self._source, self._own, self._state, self.task = source.another(), own.another(), state, task
        self._is_stopped = False
        self.message = "Comparing the tables"
        self.verification: Json | None = None
        # By database, the tables that differ.
        self.differing: dict[str, list[str]] = {}
        self.failure: Failure | None = None

    def stop(self) -> None:
        self._is_stopped = True
        while self.is_alive():
            self._source.cancel()
            self._own.cancel()
            self.join(0.2)

    def _check(self, end: float = float("inf")) -> None:
        if self._is_stopped:
            raise Failure("Interrupted", "It was stopped")
        if time.monotonic() > end:
            raise Failure("NotFollowing", f"The copy did not catch up within {CATCH_UP_SECONDS} s")

    def _verify(self) -> Json:
        began, state, count, differing = time.time(), self._state, 0, []
        sender, receiver = (self._own, self._source) if state.is_open else (self._source, self._own)

        def catch_up(database: str) -> None:
            check = partial(self._check, time.monotonic() + CATCH_UP_SECONDS)
            subscriber.catch_up(sender, receiver, state.name, [database], check)

        for database in state.databases:
            self.message = f"Waiting for the database {database} to catch up"
            catch_up(database)
            tables = [table for table in tables_of(sender, database) if not table.is_unlogged]
            for index, table in enumerate(tables):
                self._check()
                self.message = f"Comparing {readable(table.name)} in {database}, table {index + 1} of {len(tables)}"
                if how := Comparison(sender, receiver, database, table, partial(catch_up, database)).difference():
                    differing.append(f"{readable(table.name)} in {database} ({how})")
                    self.differing.setdefault(database, []).append(table.name)
            count += len(tables)
        facts = {"finished": int(time.time()), "seconds": round(time.time() - began), "tables": count}
        return facts | {"differing": differing, "timeline": timeline_of(self._own)}

    def _prepare(self) -> None:
        is_cut_over, last = self.task["kind"] == "cutover", self._state.verification
        self.verification = last if is_cut_over and still_holds(last, timeline_of(self._own)) else self._verify()
        for database in self._state.databases if is_cut_over and not self.differing else []:
            self.message = f"Bringing the materialized views and large objects of {database} up to date"
            carry_over.materialized_views(self._source, self._own, database)
            carry_over.large_objects(self._source, self._own, database)

    def run(self) -> None:
        with closing(self._source), closing(self._own):
            try:
                self._prepare()
            except Exception as error:
                self.failure = error if isinstance(error, Failure) else Failure("ImportFailed", repr(error))
