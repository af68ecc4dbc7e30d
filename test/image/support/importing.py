"""A source as a managed service has it, and a copy that follows it."""

import threading
import time
import uuid
from contextlib import closing, suppress

import psycopg2

from support.instance import succeeded
from support.waiting import until

ODD = "a=b 'c"
SCHEMA = """
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE SCHEMA "Odd ""one";
CREATE TABLE ledger (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz DEFAULT now(),
  f float8 DEFAULT random());
CREATE TABLE counter (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED);
INSERT INTO counter VALUES (1, 0);
CREATE FUNCTION count_it() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE public.counter SET n = n + 1;
  RETURN NEW; END';
CREATE TRIGGER counting AFTER INSERT ON ledger FOR EACH ROW EXECUTE FUNCTION count_it();
CREATE TABLE "Odd ""one"."100%'s" (id serial, mood mood, counter int REFERENCES counter, PRIMARY KEY (id, mood))
  PARTITION BY LIST (mood);
CREATE TABLE sad PARTITION OF "Odd ""one"."100%'s" FOR VALUES IN ('sad');
CREATE TABLE glad PARTITION OF "Odd ""one"."100%'s" FOR VALUES IN ('glad');
INSERT INTO "Odd ""one"."100%'s" (mood, counter) VALUES ('sad', 1), ('glad', 1);
CREATE TABLE keyless (word citext); ALTER TABLE keyless REPLICA IDENTITY FULL; INSERT INTO keyless VALUES ('née'),
  ('née');
CREATE UNLOGGED TABLE cache (n int);
CREATE VIEW recent AS SELECT ledger.id FROM ledger;
CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM keyless
"""


class Move:
    def __init__(self, new_cluster):
        self.source = new_cluster(version=15).primary()
        self.source.sql("""DROP TABLE rows; CREATE ROLE app LOGIN PASSWORD 'secret';
            CREATE ROLE mover LOGIN REPLICATION PASSWORD 'p:w\\d ' IN ROLE app, pg_signal_backend""")
        for database in ("shop", ODD):
            self.source.sql(f'CREATE DATABASE "{database}" OWNER app')
        self.source.sql("CREATE EXTENSION citext", database="shop")
        self.on_source(SCHEMA)
        self.on_source("CREATE TABLE other (id serial PRIMARY KEY); INSERT INTO other DEFAULT VALUES", ODD)
        self.last = {}
        self.cluster = new_cluster(name="copy")
        login = {"host": "localhost", "port": str(self.source.port), "username": "mover", "password": "p:w\\d "}
        self.cluster.secrets["old"] = login
        self.copy = self.cluster.instance()
        self.request = self.copy.fill_request({"import": {"connectionSecret": "old", "follow": True}})

    def on_source(self, statement, database="shop"):
        return self.source.sql(f"SET ROLE app; {statement}", database=database)

    def here(self, statement, database="shop"):
        return self.copy.sql(statement, database=database)

    def check(self):
        wanted = {name: self.request[name] for name in ("connection", "follow")}
        return self.copy.call("howdah-import", "check", stdin=wanted)

    def start(self):
        self.warnings = succeeded(self.copy.run_task(self.request))["result"]["warnings"]
        self.copy.open().sql("ALTER ROLE app PASSWORD 'secret'")
        self.reports(lambda report: report.get("databases") and all(db["isStreaming"] for db in report["databases"]))
        return self

    def report(self, **request):
        request |= {name: self.last[name] for name in ["reopenSQL"] if name in self.last}
        wanted = {"connection": self.request["connection"], "end": False, **request}
        self.last = self.copy.call("howdah-import", "follow", stdin=wanted)
        return self.last

    def reports(self, holds, **request):
        try:
            until(lambda: holds(self.report(**request)) or time.sleep(0.3))
        except Exception as error:
            raise AssertionError(self.last) from error
        return self.last

    def task(self, kind, **more):
        return {"id": uuid.uuid4().hex, "kind": kind, "deadlineSeconds": 60, **more}

    def outcome(self, task):
        def has_ended(report):
            told = report.get("task", {})
            return told.get("id") == task["id"] and told["phase"] != "running" and report["stage"] != "opened"

        return "{phase}: {message}".format(**self.reports(has_ended, task=task)["task"])

    def run(self, kind, **more):
        return self.outcome(self.task(kind, **more))

    def left_on_source(self):
        slots = self.source.sql("SELECT count(*) FROM pg_replication_slots")
        return slots + sum(self.on_source("SELECT count(*) FROM pg_publication", each) for each in ("shop", ODD))


def as_app(instance, user="app", password="secret"):
    connection = psycopg2.connect(host="127.0.0.1", port=instance.port, user=user, password=password, dbname="shop")
    connection.autocommit = True
    return closing(connection)


def write(connection):
    cursor = connection.cursor()
    cursor.execute("INSERT INTO ledger DEFAULT VALUES RETURNING id")
    return cursor.fetchone()[0]


def takes_writes(instance):
    with suppress(psycopg2.Error), as_app(instance) as connection:
        connection.cursor().execute("SET default_transaction_read_only = off")
        return bool(write(connection))
    return False


class Writer(threading.Thread):
    """It logs in again whenever it is thrown out."""

    def __init__(self, instance):
        super().__init__(daemon=True)
        self.acknowledged, self._instance, self._end = set(), instance, time.monotonic() + 600

    def __enter__(self):
        self.start()
        until(lambda: self.acknowledged)
        return self

    def __exit__(self, *_):
        self._end = 0
        self.join()

    def run(self):
        while time.monotonic() < self._end:
            with suppress(psycopg2.Error), as_app(self._instance) as connection:
                while time.monotonic() < self._end:
                    self.acknowledged.add(write(connection))
                    time.sleep(0.01)
            time.sleep(0.2)

    def missing_on(self, instance):
        return self.acknowledged - set(instance.sql("SELECT array_agg(id) FROM ledger", database="shop"))
