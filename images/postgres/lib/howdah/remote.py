"""Another PostgreSQL server, as libpq's environment, which keeps its password off the command line."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import psycopg2
from psycopg2.extensions import parse_dsn

from howdah.column_option import HAS_MARKS
from howdah.database_names import AS_BYTES, NAME_IN_HEX, from_hex
from howdah.dump_parts import Part, split
from howdah.failure import Failure
from howdah.files import Json, write_whole
from howdah.paths import RUN
from howdah.programs import output_of
from howdah.session import reader_options

FILES = {"ca": "PGSSLROOTCERT", "certificate": "PGSSLCERT", "key": "PGSSLKEY"}
# A provider's own, which its customers cannot read.
PROVIDERS = "'rdsadmin', 'cloudsqladmin', 'azure_maintenance', 'azure_sys', '_aiven', '_dodb'"


class Remote:
    def __init__(self, login: Json) -> None:
        try:
            in_uri = parse_dsn(login.get("uri", ""))
        except psycopg2.Error:
            # libpq's own message quotes it, password and all.
            raise Failure("BadSecret", "The uri in the Secret is not a PostgreSQL connection string") from None
        given = login["parameters"] | in_uri
        if "@" in given.get("host", "") + in_uri.get("dbname", "") or not re.fullmatch(
            r"[\d,]*", given.get("port", "")
        ):
            # These would be pieces of the password, which messages about the server would quote.
            raise Failure("BadSecret", "The Secret has no valid host and port. In a uri, percent-encode the password")
        database = given.pop("dbname", "postgres")
        self.name = f"the server at {given.get('host')}"
        files = {name: str(write_whole(RUN / "remote" / name, login[name])) for name in FILES if login.get(name)}
        self.parameters: dict[str, str] = {
            "port": "5432",
            **given,
            "dbname": database,
            **{FILES[name].removeprefix("PG").lower(): path for name, path in files.items()},
        }
        self.environment = {
            **os.environ,
            # Not this server's own.
            "PGPORT": "5432",
            **{f"PG{name.replace('_', '').upper()}": value for name, value in given.items()},
            "PGCONNECT_TIMEOUT": "10",
            "PGDATABASE": database,
            **{FILES[name]: path for name, path in files.items()},
        }

    def run(self, command: list[str]) -> bytes:
        done = subprocess.run([*command, "--no-password"], env=self.environment, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace")
            if "server does not support SSL" in said:
                said += ". To allow plain text, set sslmode to disable in the Secret"
            raise Failure("SourceRefuses", f"Could not read from {self.name}: {said}")
        return done.stdout

    def rows(self, sql: str, *options: str) -> list[str]:
        output = self.run(["psql", "--no-psqlrc", "--no-align", "--tuples-only", "-0", "--command", sql, *options])
        return output.decode().split("\0")[:-1]

    def position(self) -> tuple[str, str]:
        """Its system identifier, and where its WAL ends. This needs only the right to replicate."""
        system, _, lsn, _ = self.rows("IDENTIFY_SYSTEM", "--dbname=replication=true")[0].split("|")
        return system, lsn


class LiveDump(Remote):
    """A source for `loader`."""

    def __init__(self, login: Json) -> None:
        super().__init__(login)
        self.environment["PGCLIENTENCODING"] = "UTF8"
        self.version = int(self.run(["psql", "--no-psqlrc", r"--command=\echo :SERVER_VERSION_NUM"])) // 10000
        options = f"{reader_options(self.version)} -c search_path=pg_catalog {self.environment.get('PGOPTIONS', '')}"
        trial = ["psql", "--no-psqlrc", "--no-password", "--command="]
        # A pooler in front of the server may refuse them.
        if not subprocess.run(trial, env=self.environment | {"PGOPTIONS": options}, capture_output=True).returncode:
            self.environment["PGOPTIONS"] = options
        listed = f"SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn AND datname NOT IN ({PROVIDERS})"
        self.databases = [from_hex(name) for name in self.rows(listed)]
        self.warnings: list[str] = []
        self.has_marks = self.version < int(os.environ["PG_MAJOR"]) and self.rows(HAS_MARKS) == ["t"]

    def roles(self) -> bytes:
        command = ["pg_dumpall", "--roles-only", f"--database={self.environment['PGDATABASE']}", AS_BYTES]
        if self.rows("SELECT has_table_privilege('pg_authid', 'SELECT')") == ["t"]:
            return self.run(command)
        self.warnings.append("The roles came without their passwords, which only a superuser may read")
        return self.run([*command, "--no-role-passwords"])

    @contextmanager
    def parts(self, database: str, jobs: int, snapshot: str | None = None) -> Iterator[list[Part]]:
        command = ["pg_dump", "--format=custom", "--compress=0", "--no-password"]
        # In the database's own encoding, so that its name comes through as the bytes that it is.
        environment = {name: value for name, value in self.environment.items() if name != "PGCLIENTENCODING"}
        environment["PGDATABASE"] = database
        with split(environment, jobs, self.has_marks, snapshot) as parts:
            yield [partial(output_of, [*command, *each], environment, f"The database {database}") for each in parts]
