"""One PgBouncer process, and its console."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import psycopg2
from psycopg2.extras import RealDictCursor

from howdah.files import Json, write_whole
from howdah.logs.capture import await_relay
from howdah.paths import RUN

INI = RUN / "pgbouncer.ini"
# Nothing listens there. Clients wait for a server, as they do while one is down.
NOWHERE = "host=127.0.0.1 port=1"


def console(command: str) -> list[Json]:
    with closing(
        psycopg2.connect(host=str(RUN), dbname="pgbouncer", user="pgbouncer", connect_timeout=2)
    ) as connection:
        connection.autocommit = True
        cursor = connection.cursor(cursor_factory=RealDictCursor)
        cursor.execute(command)
        return cursor.fetchall() if cursor.description else []


class Bouncer:
    def __init__(self, settings: str) -> None:
        self._settings = settings
        self._process: subprocess.Popen | None = None
        self.hosts: list[str] | None = None

    def point_at(self, hosts: list[str]) -> None:
        """Connections to other servers close as soon as their transactions end."""
        if hosts == self.hosts:
            return
        print(f"howdah: pooling for {', '.join(hosts) or 'no instance'}", flush=True)
        target = f"host={','.join(hosts)} port=5432" if hosts else NOWHERE
        write_whole(INI, f"[databases]\n* = {target}\n{self._settings}")
        if self._process:
            console("RELOAD")
        else:
            self._process = subprocess.Popen(
                ["/usr/sbin/pgbouncer", INI], stderr=subprocess.PIPE, text=True, errors="replace"
            )
            threading.Thread(target=self._outlive, daemon=True).start()
        self.hosts = hosts

    def _outlive(self) -> None:
        """The container ends with it. Its last line is what status quotes, so that names the setting at fault."""
        objection = ""
        for line in self._process.stderr:
            sys.stderr.write(line)
            objection = objection or (line.partition("] ERROR ")[2])
        code = self._process.wait()
        print(f"PgBouncer ended: {objection.strip()}" if code and objection else "", file=sys.stderr, flush=True)
        await_relay()
        os._exit(min(abs(code), 1))

    def signal(self, number: signal.Signals) -> None:
        if self._process:
            self._process.send_signal(number)
        elif number != signal.SIGHUP:
            os._exit(0)
