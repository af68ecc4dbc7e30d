"""Publishes `serverReport` in the member's record, which Patroni writes only when it has changed."""

import math
import threading
import time
from contextlib import suppress

import psycopg2
from patroni.ha import Ha

from howdah import server_report
from howdah.catalog_changes import Catalogs
from howdah.files import Json

EVERY_SECONDS = 5
# PostgreSQL may hold its counts back for another 10 s.
CATALOGS_EVERY_SECONDS = 45
initialize = Ha.__init__


class Reporter:
    """What it cannot find out it leaves out, and the operator then polls."""

    def __init__(self, ha: Ha) -> None:
        self._ha = ha
        self._catalogs = Catalogs()
        self._catalogs_read_at = -math.inf
        self._catalogs_part: Json = {}
        self.published: Json = {}

    def run(self) -> None:
        while True:
            time.sleep(EVERY_SECONDS)
            found: Json = {}
            try:
                with suppress(psycopg2.Error):
                    found = {"serverReport": self._read()} if self._ha.state_handler.state == "running" else {}
            except Exception as error:
                print(f"howdah: the server's report failed: {error!r}", flush=True)
            if found != self.published:
                self.published = found
                self._ha.wakeup()

    def _read(self) -> Json:
        report, is_primary = server_report.read()
        if not is_primary:
            self._catalogs_read_at, self._catalogs_part = -math.inf, {}
        elif time.monotonic() - self._catalogs_read_at >= CATALOGS_EVERY_SECONDS:
            self._catalogs_read_at, self._catalogs_part = time.monotonic(), {}
            # psycopg2 opens no database whose name is not UTF-8.
            with suppress(psycopg2.Error, UnicodeError):
                self._catalogs_part = {"catalogs": version} if (version := self._catalogs.version()) else {}
        return report | self._catalogs_part


def initialize_with_reporter(ha: Ha, *arguments: object) -> None:
    initialize(ha, *arguments)
    reporter, touch_member = Reporter(ha), ha.dcs.touch_member
    ha.dcs.touch_member = lambda data: touch_member(data | reporter.published)
    threading.Thread(target=reporter.run, daemon=True).start()


Ha.__init__ = initialize_with_reporter
