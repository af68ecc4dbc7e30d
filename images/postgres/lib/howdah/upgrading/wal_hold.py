"""Has the primary keep the WAL that the copy still needs, in a slot that ends with this process."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress

import psycopg2

EVERY_SECONDS = 5
CREATE = "SELECT slot_name FROM pg_create_physical_replication_slot('howdah_copy_' || pg_backend_pid(), true, true)"
ADVANCE = """
SELECT pg_replication_slot_advance(slot_name, greatest(restart_lsn, %s::pg_lsn)), pg_current_wal_lsn()
FROM pg_replication_slots WHERE slot_name = %s
"""


class WalHold:
    def __init__(self, primary: str, needed_from: Callable[[str | None], str | None]) -> None:
        """`needed_from` is told where the primary was a moment ago. Without an answer, the slot stays where it is."""
        self._primary, self._needed_from = primary, needed_from
        self._ended = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def end(self) -> None:
        self._ended.set()

    def _run(self) -> None:
        # A new primary gets a new slot.
        while not self._ended.is_set():
            with suppress(psycopg2.Error):
                self._hold()
            self._ended.wait(1)

    def _hold(self) -> None:
        with closing(psycopg2.connect(self._primary, dbname="postgres")) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(CREATE)
            [(slot,)] = cursor.fetchall()
            earlier = None
            while not self._ended.wait(EVERY_SECONDS):
                cursor.execute(ADVANCE, (self._needed_from(earlier), slot))
                [(_, earlier)] = cursor.fetchall()
