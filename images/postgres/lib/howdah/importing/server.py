"""Sessions on the source and on this cluster's primary, which are set alike so that both print a value alike."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg2
from psycopg2.extensions import connection as Connection
from psycopg2.extensions import make_dsn

from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import POSTGRES_PORT, RUN
from howdah.remote import Remote
from howdah.sql import SESSION

APPLICATION = "howdah_import"
MOST_NAMED = 20
SETTINGS = {
    "search_path": "pg_catalog",
    "quote_all_identifiers": "on",
    "standard_conforming_strings": "on",
    "default_transaction_read_only": "off",
    "default_transaction_isolation": "read committed",
    "synchronous_commit": "local",
    "statement_timeout": "0",
    "lock_timeout": "10s",
    "idle_in_transaction_session_timeout": "0",
    "idle_session_timeout": "0",
    "transaction_timeout": "0",
    "DateStyle": "ISO, MDY",
    "IntervalStyle": "postgres",
    "TimeZone": "UTC",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "lc_monetary": "C",
    "jit": "off",
}
# A connection that breaks without a word ends within about 20 s.
KEEPALIVE = {"keepalives_idle": "5", "keepalives_interval": "5", "tcp_user_timeout": "20000", "connect_timeout": "10"}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def array(texts: Iterable[str]) -> str:
    return f"ARRAY[{', '.join(map(literal, texts))}]::text[]"


def readable(quoted: str) -> str:
    """Without the quotes that plain names do not need."""
    return re.sub(r'"((?:[^"]|"")*)"', lambda it: it[1] if re.fullmatch(r"[a-z_][a-z0-9_]*", it[1]) else it[0], quoted)


def listed(names: Iterable[str]) -> str:
    every = sorted(names)
    more = f" and {len(every) - MOST_NAMED} more" if len(every) > MOST_NAMED else ""
    return ", ".join(every[:MOST_NAMED]) + more


class Server:
    """It keeps one connection to each database, and opens it again after it has broken."""

    def __init__(self, name: str, cause: str, parameters: dict[str, str]) -> None:
        self.name, self._cause, self.parameters = name, cause, parameters
        self._connections: dict[str, Connection] = {}

    def another(self) -> "Server":
        """The same server, with connections of its own."""
        return Server(self.name, self._cause, self.parameters)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg2.Error as error:
            # What follows the first line may quote rows.
            said = error.diag.message_primary or str(error).partition("\n")[0]
            if "server does not support SSL" in said:
                said += ". To allow plain text, set sslmode to disable in the Secret"
            raise Failure(self._cause, f"On {self.name}: {said}") from None

    def open(self, database: str, **more: str) -> Connection:
        own = {"dbname": database, "application_name": APPLICATION, "client_encoding": "UTF8"}
        with self.explaining():
            connection = psycopg2.connect(make_dsn(**KEEPALIVE | self.parameters | own | more))
            connection.autocommit = True
            wanted = ", ".join(f"({literal(name)}, {literal(value)})" for name, value in SETTINGS.items())
            connection.cursor().execute(
                f"SELECT pg_catalog.set_config(name, value, false) FROM (VALUES {wanted}) wanted (name, value) "
                "WHERE pg_catalog.current_setting(name, true) IS NOT NULL"
            )
        return connection

    def connection(self, database: str) -> Connection:
        if database not in self._connections or self._connections[database].closed:
            self._connections[database] = self.open(database)
        return self._connections[database]

    def rows(self, database: str, sql: str) -> list[tuple[Any, ...]]:
        """Several statements are one transaction, and the last one answers."""
        with self.explaining():
            cursor = self.connection(database).cursor()
            cursor.execute(sql)
            return list(cursor.fetchall()) if cursor.description is not None else []

    def column(self, database: str, sql: str) -> list[Any]:
        return [row[0] for row in self.rows(database, sql)]

    def value(self, database: str, sql: str) -> Any:  # noqa: ANN401 -- The query decides its type.
        return next(iter(self.column(database, sql)), None)

    def version(self, database: str) -> int:
        return int(self.connection(database).server_version) // 10000

    @contextmanager
    def transaction(self, database: str, mode: str = "") -> Iterator[None]:
        self.rows(database, f"BEGIN {mode}")
        try:
            yield
        except BaseException:
            self._connections[database].close()
            raise
        self.rows(database, "COMMIT")

    def cancel(self) -> None:
        for connection in list(self._connections.values()):
            with suppress(psycopg2.Error):
                connection.cancel()

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()


def source_server(login: Json) -> Server:
    remote = Remote(login)
    return Server(remote.name, "SourceRefuses", remote.parameters)


def own_server(socket: Path = RUN) -> Server:
    parameters = {"host": str(socket), "port": str(POSTGRES_PORT), "user": "postgres", "options": SESSION}
    return Server("this cluster", "ImportFailed", parameters)
