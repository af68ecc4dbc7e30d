"""An instance's container. PostgreSQL runs on the operator's settings, and the test plays Patroni's part."""

import itertools
import json
import os
import uuid
from contextlib import closing
from unittest.mock import patch

import psycopg2
from psycopg2.extensions import make_dsn

from howdah.session import superuser_options
from support import contract
from support.container import Container
from support.waiting import until

DATA = "/data/pgdata"
SMALL_WAL = {"min_wal_size": "32MB", "max_wal_size": "48MB", "wal_keep_size": "16MB"}
# All containers share a network, so each worker of pytest has its own range, below the ephemeral ports.
ports = itertools.count(10000 + 1000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))
AS_POSTGRES = "from howdah.account import become_postgres; become_postgres(); import os, sys; "


class Instance(Container):
    def __init__(self, cluster, name, **options):
        self.cluster, self.port = cluster, next(ports)
        super().__init__(name, {}, **options)
        self.take_version()
        self.write("/etc/howdah/tls", cluster.certificates)
        self.write("/etc/howdah/remotes", cluster.remotes())
        self._postgres = None

    def take_version(self):
        """As if it had the image of the spec's version. The tests' image has the programs of 15 beside its own."""
        environment, version = self.cluster.operator("environment", self.name), self.cluster.spec["version"]
        contract.fitting({k: v for k, v in environment.items() if k.startswith("HOWDAH_")}, "instanceEnvironment")
        self.environment |= environment | {"PGPORT": str(self.port)}
        if version in (15, int(os.environ["PG_MAJOR"])):
            path = os.environ["PATH"].replace(f"/{os.environ['PG_MAJOR']}/", f"/{version}/")
            self.environment |= {"PG_MAJOR": str(version), "PATH": path}

    # PostgreSQL

    def initdb(self):
        create = AS_POSTGRES + "from howdah.initdb import create_data; create_data(sys.argv[1:])"
        self.run("python3", "-c", create, *self.cluster.operator("settings")["initdb"])

    def start(self, **parameters):
        files = self.cluster.operator("settings")["files"]
        escaped = {name: str(value).replace("'", "''") for name, value in parameters.items()}
        more = "".join(f"{name} = '{value}'\n" for name, value in escaped.items())
        files["postgresql.conf"] = self.environment["HOWDAH_DEFAULTS"] + files["postgresql.conf"] + more
        self.write(DATA, files)
        self._postgres = self.spawn("python3", "-c", AS_POSTGRES + "os.execvp('postgres', ['postgres'])")
        until(self._answers)
        return self

    def _answers(self):
        assert self._postgres.poll() is None, self.log()
        try:
            return self.sql("SELECT true")
        except psycopg2.OperationalError:
            return False

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "--no-wait", f"--mode={mode}")
        self._postgres.wait()

    def connect(self, database="postgres"):
        socket = str(self.path("/run/howdah"))
        login = {"host": socket, "port": self.port, "dbname": database, "user": "postgres"}
        # The tests' own sessions must work under the settings that they give Howdah to cope with.
        with patch.dict(os.environ, PG_MAJOR=self.environment["PG_MAJOR"]):
            options = superuser_options(search_path="public")
        connection = psycopg2.connect(**login, options=options)
        connection.autocommit = True
        return connection

    def sql(self, statement, *values, database="postgres"):
        """Gives the first column of the first row, if there is one."""
        with closing(self.connect(database)) as connection:
            cursor = connection.cursor()
            cursor.execute(statement, values or None)
            row = cursor.description and cursor.fetchone()
            return row[0] if row else None

    def commit(self, name):
        """Gives the transaction's ID."""
        return self.sql("INSERT INTO rows (name) VALUES (%s) RETURNING pg_current_xact_id()", name)

    def rows(self):
        return self.sql("SELECT coalesce(string_agg(name, ' ' ORDER BY n), '') FROM rows")

    def now(self):
        return self.sql("SELECT clock_timestamp()").isoformat()

    # Replication

    def conninfo(self):
        """How Patroni has other members log in to this one."""
        login = json.loads(self.environment["HOWDAH_PATRONI"])["postgresql"]["authentication"]["replication"]
        return make_dsn(host="127.0.0.1", port=self.port, user=login.pop("username"), **login)

    def follow(self, primary, **parameters):
        self.path(f"{DATA}/standby.signal").touch()
        self.start(primary_conninfo=primary.conninfo(), **parameters)
        until(lambda: self.sql("SELECT status = 'streaming' FROM pg_stat_wal_receiver"))
        return self

    def replica(self, **options):
        """A new instance that streams from this one."""
        replica = self.cluster.instance(**options)
        replica.run("howdah-clone", f"--connstring={self.conninfo()}")
        return replica.follow(self)

    def catch_up_with(self, primary):
        lsn = primary.sql("SELECT pg_current_wal_flush_lsn()")
        until(lambda: self.sql("SELECT pg_last_wal_replay_lsn() >= %s", lsn))

    def promote(self):
        assert self.sql("SELECT pg_promote()")
        self.sql("CHECKPOINT")

    # The archive

    def switch_wal(self):
        """Ends the current segment, and gives its name."""
        self.sql("SELECT pg_current_xact_id()")
        return self.sql("SELECT pg_walfile_name(pg_switch_wal() - 1)")

    def fill_segments(self, count, size=2**18):
        """Ends that many segments, each with so many bytes that do not compress. Gives their names."""
        noise = "SELECT pg_logical_emit_message(false, 'noise', %s)"
        return [self.sql(noise, os.urandom(size)) and self.switch_wal() for _ in range(count)]

    def unarchived(self):
        return sorted(file.stem for file in self.path(f"{DATA}/pg_wal/archive_status").glob("*.ready"))

    def restored_rows(self, **restore):
        copy = self.cluster.instance()
        succeeded(copy.restore(**restore))
        rows = copy.open().rows()
        copy.close()
        return rows

    def archive_wal(self):
        """Ends the current segment, waits until it is in every repository, and gives its name."""
        segment = self.switch_wal()
        until(
            lambda: (
                not self.path(f"{DATA}/pg_wal/archive_status/{segment}.ready").exists()
                and self.sql("SELECT last_archived_wal >= %s FROM pg_stat_archiver", segment)
            )
        )
        return segment

    def survey(self, repository="main", mode="look", **options):
        return self.call("howdah-pgbackrest", "survey", repository, mode, **options)

    def backups(self, repository="main"):
        return self.call("howdah-pgbackrest", "list", repository)

    # Tasks

    def start_task(self, request, **options):
        """Gives its ID."""
        task = uuid.uuid4().hex
        self.call("howdah-task", "start", task, stdin=request, **options)
        return task

    def await_task(self, task, phases=("holding", "succeeded", "failed")):
        # The file is cheaper to watch than the command, which has the last word.
        until(lambda: json.loads(self.path("/run/howdah/task/state.json").read_text())["phase"] in phases)
        return self.call("howdah-task", "show", task)

    def run_task(self, request, **options):
        return self.await_task(self.start_task(request, **options))

    def proceed(self, task, **stopped):
        self.call("howdah-task", "proceed", task, stdin=stopped)
        return self.await_task(task, ("succeeded", "failed"))

    def backup_request(self, kind="full", repository="main", expire=True, once=False, **record):
        record = {"uid": uuid.uuid4().hex, **record}
        command = {"type": "Backup", "repository": repository, "backupType": kind, "record": record, "expire": expire}
        return self.cluster.operator("request", command | {"once": once})

    def back_up(self, *arguments, **options):
        """Gives the backup, as the image describes it."""
        return succeeded(self.run_task(self.backup_request(*arguments, **options)))["result"]["backup"]

    def fill_request(self, origin, **command):
        return self.cluster.operator("request", {"type": "Restore", "origin": origin, **command})

    def restore_request(self, in_place=False, **restore):
        """`restore` is as in a manifest. The repository defaults to the cluster's first."""
        origin = {"restore": self.cluster.operator("restoreSpec", restore)}
        return self.fill_request(origin, **({"inPlace": {}} if in_place else {}))

    def restore(self, **restore):
        return self.run_task(self.restore_request(**restore))

    def drill(self, restore=None, **command):
        restore = self.cluster.operator("restoreSpec", restore or {})
        return self.run_task(self.cluster.operator("request", {"type": "Drill", "restore": restore, **command}))

    def open(self):
        """Starts PostgreSQL on a filled volume, without archiving."""
        return self.start(archive_mode="off")


def succeeded(state):
    assert state["phase"] == "succeeded", state
    return state


def failure(state):
    """The cause and the message of a task that has failed."""
    assert state["phase"] == "failed", state
    return f"{state['cause']}: {state['message']}"
