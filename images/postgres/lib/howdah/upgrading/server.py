"""A server of either version that nothing can reach. Its settings are in its directory, where pg_upgrade finds them."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg2

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.failure import Failure
from howdah.scratch import SEALED
from howdah.session import SETTINGS
from howdah.task import SCRATCH

# Those that every version knows, since pg_upgrade gives the same to both.
SESSION: str = " ".join(f"-c {name}={value}" for name, value in SETTINGS.items())
# These start and stop quickly, and leave the pod's memory to the copy.
SMALL: dict[str, object] = {"shared_buffers": "32MB", "huge_pages": "off", "autovacuum": "off"}


@dataclass
class Server:
    data: Path
    programs: Path
    version: int
    conf: str
    port: int
    user: str = "postgres"
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    @property
    def log(self) -> Path:
        return SCRATCH / f"{self.data.name}.log"

    def configure(self, settings: dict[str, object]) -> None:
        own: dict[str, object] = {"hba_file": self.data / "pg_hba.conf", "port": self.port}
        if self.version >= 17:
            own["event_triggers"] = "off"
        escaped = {name: str(value).replace("\\", "\\\\").replace("'", "''") for name, value in settings.items()}
        lines = "".join(f"{name} = '{value}'\n" for name, value in {**SEALED, **own, **escaped}.items())
        (self.data / "postgresql.conf").write_text(self.conf + lines)
        (self.data / "postgresql.auto.conf").write_text("")
        (self.data / "pg_hba.conf").write_text("local all all trust\n")

    def launch(self, *options: str) -> None:
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        with self.log.open("w") as log:
            command = [str(self.programs / "postgres"), "-D", str(self.data), *options]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)

    def has_ended(self) -> bool:
        return not self._process or self._process.poll() is not None

    def answers(self) -> bool:
        with suppress(psycopg2.OperationalError):
            return bool(self.query("SELECT"))
        return False

    def last_words(self) -> str:
        said = self.log.read_text(errors="replace")[-50_000:]
        return str(next(reversed(re.findall(r"(?:FATAL|PANIC):  (?!the database system is)(.*)", said)), said[-300:]))

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        if self._process and not self.has_ended():
            self._process.send_signal(how)
            self._process.wait()

    @contextmanager
    def running(self, *options: str) -> Iterator[None]:
        self.launch(*options)
        try:
            while not self.answers():
                if self.has_ended():
                    raise Failure("CannotStart", f"PostgreSQL {self.version} does not start: {self.last_words()}")
                time.sleep(0.02)
            yield
        finally:
            self.stop(signal.SIGQUIT)

    def connect(self, database: str = "template1") -> psycopg2.extensions.connection:
        connection = psycopg2.connect(
            host=str(SCRATCH), port=self.port, user=self.user, dbname=database, options=SESSION, client_encoding="UTF8"
        )
        connection.autocommit = True
        return connection

    def query(self, sql: str, database: str = "template1", values: tuple[object, ...] | None = None) -> list[Any]:
        with closing(self.connect(database)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values)
            return cursor.fetchall() if cursor.description is not None else []

    def databases(self) -> list[str]:
        listed = f"SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn ORDER BY datname <> 'template1', datname"
        return [from_hex(name) for (name,) in self.query(listed)]

    def client(self, command: list[str], database: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs one of this image's programs against it."""
        login = {"PGHOST": str(SCRATCH), "PGPORT": str(self.port), "PGUSER": self.user, "PGDATABASE": database}
        environment = {**os.environ, **login, "PGOPTIONS": SESSION}
        return subprocess.run(command, env=environment, input=given, capture_output=True)
