"""A server on the unfinished data directory. Nothing can reach it, and it reaches for nothing."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import UNFINISHED_DATA
from howdah.plugins import plugin_defaults
from howdah.sql import SESSION, query
from howdah.task import SCRATCH

LOG = SCRATCH / "postgres.log"
READY = b"database system is ready to accept connections"
SEALED = {
    "hba_file": SCRATCH / "hba.conf",
    "ident_file": os.devnull,
    "listen_addresses": "",
    "unix_socket_directories": SCRATCH,
    "ssl": "off",
    # A standby that answers queries must match its primary's limits, whatever they were at each moment.
    "hot_standby": "off",
    # Work that is cut short starts again, and the file system is synced once at its end.
    "fsync": "off",
    # Replayed WAL stays on the volume until a checkpoint has ended.
    "checkpoint_completion_target": 0,
    "wal_keep_size": 0,
    "wal_recycle": "off",
    "archive_mode": "off",
    "archive_command": "",
    # A copy's subscriptions would take changes that are meant for the original.
    "max_logical_replication_workers": 0,
    "cron.launch_active_jobs": "off",
    "logging_collector": "off",
    "log_destination": "stderr",
    "lc_messages": "C",
    "log_min_messages": "warning",
    "log_statement": "none",
}


class Scratch:
    def __init__(self, request: Json) -> None:
        self._base = os.environ["HOWDAH_DEFAULTS"] + plugin_defaults() + request["conf"]
        self._process: subprocess.Popen | None = None

    def start(self, settings: Json, meanwhile: Callable[[], None] = lambda: None) -> bool:
        """Tells whether it came to take connections. Otherwise it has ended."""
        escaped = {
            name: str(value).replace("\\", "\\\\").replace("'", "''") for name, value in (SEALED | settings).items()
        }
        conf, pid = SCRATCH / "postgresql.conf", UNFINISHED_DATA / "postmaster.pid"
        conf.write_text(self._base + "".join(f"{name} = '{value}'\n" for name, value in escaped.items()))
        (SCRATCH / "hba.conf").write_text("local all all trust\n")
        pid.unlink(missing_ok=True)
        with LOG.open("w") as log:
            command = ["postgres", "-D", UNFINISHED_DATA, f"--config_file={conf}"]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        with LOG.open("rb") as log:
            unread = b""
            while self._process.poll() is None:
                unread = unread[-len(READY) :] + log.read()
                if READY in unread:
                    return True
                meanwhile()
                time.sleep(0.05)
        return False

    def log(self) -> str:
        with LOG.open("rb") as log:
            log.seek(max(LOG.stat().st_size - 50_000, 0))
            return log.read().decode(errors="replace")

    def last_words(self) -> str:
        said = re.findall(r"(?:FATAL|PANIC):  (.*)", self.log())
        return said[0] if said else self.log()[-300:]

    def stop(self) -> None:
        if self._process and self._process.poll() is None:
            self._process.send_signal(signal.SIGINT)
            if self._process.wait():
                raise Failure("CannotStart", f"PostgreSQL did not stop cleanly: {self.last_words()}")

    @contextmanager
    def running(self, **settings: str) -> Iterator["Scratch"]:
        if not self.start(settings):
            raise Failure("CannotStart", f"PostgreSQL does not start on this data: {self.last_words()}")
        try:
            yield self
        finally:
            self.stop()

    def query(self, sql: str, database: str = "postgres") -> list[tuple[Any, ...]]:
        return query(sql, database, SCRATCH)

    def client(self, command: list[str], database: str = "postgres", **streams: object) -> subprocess.CompletedProcess:
        environment = {**os.environ, "PGHOST": str(SCRATCH), "PGOPTIONS": SESSION, "PGDATABASE": database}
        return subprocess.run(command, env=environment, capture_output=True, **streams)
