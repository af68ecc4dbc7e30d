"""From PostgreSQL 15, which the tests' image has too, to the image's own version."""

import json
import os
import re
import time

import psycopg2
import pytest

from support import contract
from support.instance import DATA, failure, succeeded
from support.repository import in_directory
from support.waiting import until

NEW = int(os.environ["PG_MAJOR"])
pytestmark = pytest.mark.skipif(NEW == 15, reason="there is no older version")


class Upgrade:
    """Plays the operator's part, with its own actors."""

    def __init__(self, primary, volume=None, site="", **command):
        self.primary, self.cluster = primary, primary.cluster
        self.scratch = self.cluster.instance(**({"volume": volume} if volume else {}))
        self.scratch.write("/tmp/site", {"sitecustomize.py": site})
        self.scratch.environment["PYTHONPATH"] += ":/tmp/site"
        self.cluster.act("CopyPrograms", instance=self.scratch.name, claim={})
        self.cluster.spec["version"] = NEW
        self.scratch.take_version()
        self.cluster.spec["version"] = 15
        to = {"version": NEW, "image": "new"}
        command = {"instance": self.scratch.name, "task": "task", "to": to, "primary": primary.name, **command}
        self.started = self.cluster.act("UpgradeCopy", rewrite=self._to_loopback, **command)["task"]

    def _to_loopback(self, stdin):
        if '"kind":"upgrade"' not in stdin:
            return stdin
        request = contract.fitting(json.loads(stdin), "upgradeRequest")
        return json.dumps(
            request | {"primary": request["primary"] | {"hosts": ["127.0.0.1"], "port": self.primary.port}}
        )

    def state(self):
        return self.scratch.await_task("task")

    def checked(self):
        state = self.state()
        assert state["phase"] == "holding", state
        return state["result"]

    def check_again(self):
        self.scratch.call("howdah-task", "proceed", "task", stdin={"round": 7})
        until(lambda: self.state().get("result", {}).get("round") == 7)
        return self.checked()

    def finish(self, away_seconds=0):
        assert self.checked()["obstacles"] == []
        self.primary.stop()
        time.sleep(away_seconds)
        last = re.search(r"Latest checkpoint location: +(\S+)", self.primary.run("pg_controldata"))[1]
        succeeded(self.scratch.proceed("task", lastRecord=last))
        self.cluster.spec["version"] = NEW
        return self.scratch

    def follow_up(self):
        request = {"jobs": 2, "pinned": {"postgres": ["hstore"]}}
        until(lambda: self.scratch.call("howdah-after-upgrade", stdin=request)["phase"] != "running")
        return succeeded(self.scratch.call("howdah-after-upgrade", stdin=request))["result"]["warnings"]


@pytest.fixture
def old(new_cluster):
    return new_cluster(version=15).primary()


def test_an_odd_database_keeps_all_that_it_has_and_is_followed_up(new_cluster):
    slots = [{"name": "cdc", "database": "postgres", "plugin": "test_decoding"}]
    old = new_cluster(in_directory(), version=15, replication={"slots": slots}).primary()
    old.stop()
    old.run("pg_checksums", "--disable", "--no-sync")
    old.start().commit("a")
    old.back_up()
    old.path("/data/space").mkdir()
    for statement in (
        "CREATE TABLESPACE space LOCATION '/data/space'",
        "CREATE TABLE spaced TABLESPACE space AS SELECT generate_series(1, 1000) AS n",
        'CREATE DATABASE "it\'s = odd"',
        "CREATE EXTENSION pg_trgm VERSION '1.5'; CREATE EXTENSION hstore VERSION '1.7'",
        "ALTER DATABASE postgres SET default_transaction_read_only = on",
        "ALTER ROLE postgres SET statement_timeout = 1",
        "ALTER SYSTEM SET work_mem = '7MB'",
    ):
        old.sql(statement)
    before = old.now()
    upgrade = Upgrade(old)
    assert upgrade.checked()["warnings"] == ["ALTER SYSTEM has set work_mem, which is lost. Put that in parameters"]
    old.commit("b")
    old.archive_wal()
    old.commit("c")
    new = upgrade.finish().start()
    new.commit("d")
    assert new.rows() == "a b c d"
    changes = "SELECT string_agg(data, ' ') FROM pg_logical_slot_get_changes('cdc', NULL, NULL)"
    assert re.findall(r"name\[text\]:'(.)'", new.sql(changes)) == ["d"]
    assert upgrade.follow_up() == []
    versions = "SELECT extversion FROM pg_extension WHERE extname = %s"
    assert new.sql(versions, "pg_trgm") > "1.5"
    assert new.sql(versions, "hstore") == "1.7"
    assert new.sql("SELECT count(*) FROM pg_stats WHERE tablename = 'spaced'") == 1
    assert [each.name[:5] for each in new.path("/data/space").iterdir()] == [f"PG_{NEW}"]
    assert not new.path("/data/upgrade").exists()

    assert new.survey("main", "claim").get("problem") is None
    assert new.back_up()["version"] == NEW
    assert new.restored_rows() == "a b c d"
    refused = new.cluster.instance().restore(target={"time": before})
    assert re.match(r"WrongVersion: The backup \S+ is of PostgreSQL 15", failure(refused))
    new.cluster.spec["version"] = 15
    assert new.restored_rows(target={"time": before}) == "a"
    assert old.start(archive_mode="off").rows() == "a b c"


def test_the_checks_name_each_object_in_the_way_and_pass_once_it_is_gone(old):
    old.sql("CREATE TABLE procedures (which regproc)")
    old.sql("CREATE VIEW buffers AS SELECT buffers_backend FROM pg_stat_bgwriter")
    old.sql("CREATE ROLE planner; ALTER ROLE planner SET force_parallel_mode = off")
    upgrade = Upgrade(old)
    said = "\n".join(upgrade.checked()["obstacles"])
    assert "public.procedures.which" in said
    assert 'a role cannot be restored: unrecognized configuration parameter "force_parallel_mode"' in said
    assert NEW == 16 or "the view public.buffers cannot be restored" in said
    old.sql("DROP TABLE procedures; DROP VIEW buffers; DROP ROLE planner")
    old.sql("CREATE EXTENSION citext; UPDATE pg_extension SET extname = 'gone' WHERE extname = 'citext'")
    until(lambda: old.sql("SELECT bool_and(replay_lsn = pg_current_wal_lsn()) FROM pg_stat_replication"))
    assert upgrade.check_again()["obstacles"] == [
        "The database postgres has the extension gone, which the new image lacks"
    ]


def test_a_parameter_that_was_removed_is_refused_before_anything_is_copied(new_cluster):
    old = new_cluster(version=15, parameters={"vacuum_defer_cleanup_age": 5}).primary()
    assert re.search('SettingsRejected: .*"vacuum_defer_cleanup_age"', failure(Upgrade(old).started))


def test_only_indexes_that_another_collation_puts_out_of_order_are_rebuilt(old):
    old.sql("""
        CREATE COLLATION moved (locale = 'C.UTF-8');
        CREATE COLLATION same (locale = 'en_US.UTF-8');
        CREATE TABLE words (n int, word text COLLATE moved, other text COLLATE same);
        INSERT INTO words SELECT n % 3, word, word FROM generate_series(1, 500) n,
          LATERAL (SELECT chr(65 + n % 26 + 32 * (n % 2)) || n) w (word);
        CREATE INDEX broken ON words (n, word DESC);
        CREATE INDEX sound ON words (n DESC, lower(other), other DESC) WHERE n > 0;
        CREATE INDEX bytewise ON words (word text_pattern_ops);
        UPDATE pg_collation SET collcollate = 'en_US.UTF-8', collversion = '1' WHERE collname IN ('moved', 'same')
    """)
    upgrade = Upgrade(old)
    [warning] = upgrade.checked()["warnings"]
    assert warning.endswith("are rebuilt while writes are stopped: postgres.public.broken")
    new = upgrade.finish().start()
    upgrade.follow_up()
    new.sql("CREATE EXTENSION amcheck; SELECT bt_index_check('broken', true), bt_index_check('sound', true)")
    assert new.sql("SELECT bool_and(collversion <> '1') FROM pg_collation WHERE collname IN ('moved', 'same')")


@pytest.mark.slow
def test_what_changes_between_the_checks_and_the_cut_over_leaves_no_index_out_of_order(old):
    old.sql("""
        CREATE COLLATION moved (locale = 'C.UTF-8');
        CREATE TYPE pair AS (n int, word text COLLATE moved);
        CREATE TABLE words (word text COLLATE moved, pairs pair[]);
        INSERT INTO words VALUES ('a', '{"(1,a)"}');
        CREATE INDEX late ON words (word);
        CREATE INDEX nested ON words (pairs);
        CREATE INDEX dropped ON words (pairs DESC);
        INSERT INTO words VALUES ('a', '{"(1,B)"}')
    """)
    change = "UPDATE pg_collation SET collcollate = '{}', collversion = {} WHERE collname = 'moved'"
    old.sql(change.format("en_US.UTF-8", "'1'"))
    upgrade = Upgrade(old)
    [warning] = upgrade.checked()["warnings"]
    assert sorted(re.findall(r"postgres\.public\.(\w+)", warning)) == ["dropped", "nested"]
    old.sql(change.format("C.UTF-8", "NULL"))
    old.sql("INSERT INTO words VALUES ('B'); DROP INDEX dropped")
    old.sql(change.format("en_US.UTF-8", "'1'"))
    new = upgrade.finish().start()
    new.sql("CREATE EXTENSION amcheck; SELECT bt_index_check('nested')")
    with pytest.raises(psycopg2.errors.IndexCorrupted):
        new.sql("SELECT bt_index_check('late')")
    assert upgrade.follow_up() == []
    new.sql("SELECT bt_index_check('late')")


@pytest.mark.slow
def test_an_index_that_is_too_large_to_rebuild_with_writes_stopped_is_in_the_way(old):
    old.sql("CREATE DATABASE shop TEMPLATE template0 LOCALE 'en_US.UTF-8'")
    old.sql("UPDATE pg_database SET datcollversion = '1' WHERE datname = 'shop'")
    old.sql("CREATE TABLE orders AS SELECT '1'::jsonb AS key; CREATE INDEX ON orders (key)", database="shop")
    [obstacle] = Upgrade(old, site="from howdah.upgrading import checks; checks.MOST_REBUILT_BYTES = 1").checked()[
        "obstacles"
    ]
    assert "the index shop.public.orders_key_idx may be out of order. It is too large" in obstacle


def test_the_operator_warns_of_all_that_does_not_carry_over(new_cluster):
    old = new_cluster(version=15, replication={"slots": [{"name": "cdc", "database": "postgres"}]}).primary()
    old.sql("CREATE UNLOGGED TABLE cache ()")
    old.sql("SELECT pg_create_logical_replication_slot('mine', 'pgoutput')")
    old.sql("CREATE SUBSCRIPTION feed CONNECTION '' PUBLICATION none WITH (connect = false)")
    outcome = old.cluster.act("BeginChecks", primary=old.name, upgrade={"id": "id"})
    assert re.search(
        "postgres.public.cache will be empty.*mine are not in replication.slots.*cdc carry over.*feed will be disabled",
        " ".join(outcome["events"]),
    )


@pytest.mark.slow
def test_a_volume_with_no_room_for_the_copy_is_named(old):
    assert re.match("DataDoesNotFit: .*raise storage.size", failure(Upgrade(old, volume="200M").state()))


@pytest.mark.slow
def test_the_copy_waits_for_an_operator_that_is_long_away_after_the_primary_has_stopped(old):
    old.commit("a")
    upgrade = Upgrade(old, site="from howdah.upgrading import upgrade; upgrade.SILENT_SECONDS = 1.5")
    assert upgrade.finish(away_seconds=4).start().rows() == "a"


@pytest.mark.slow
def test_the_new_server_keeps_its_system_identifier_through_further_checks(old):
    upgrade = Upgrade(old)
    assert upgrade.checked()["systemID"] == upgrade.check_again()["systemID"]


def test_a_copy_that_lacks_the_last_record_is_not_upgraded(old):
    upgrade = Upgrade(old)
    upgrade.checked()
    assert "but the primary stopped at 0/1000028" in failure(upgrade.scratch.proceed("task", lastRecord="0/1000028"))
    assert not upgrade.scratch.path(DATA).exists()


def test_a_rehearsal_runs_the_query_on_the_new_version_and_leaves_no_slot(old):
    old.commit("a")
    query = f"SELECT name = 'a' AND current_setting('server_version') LIKE '{NEW}.%' FROM rows"
    state = succeeded(Upgrade(old, rehearsal={"query": query}).state())
    assert state["message"] == f"Upgraded a copy from PostgreSQL 15 to {NEW}, and the query passed"
    assert state["result"]["convertSeconds"] > 0
    until(lambda: old.sql("SELECT count(*) = 0 FROM pg_replication_slots"))
