"""Howdah's own sessions, on servers whose users have set, taken or revoked what they could."""

import json
import re
import time

import psycopg2
import pytest

from support.instance import DATA, failure, succeeded
from support.patroni import IS_PRIMARY, Etcd, Member, first_primary, on_hosts
from support.repository import in_directory
from support.waiting import until

HOSTILE = {
    "statement_timeout": "1ms",
    "lock_timeout": "1ms",
    "transaction_timeout": "1ms",
    "idle_session_timeout": "1ms",
    "idle_in_transaction_session_timeout": "1ms",
    "default_transaction_read_only": "on",
    "default_transaction_isolation": "serializable",
    "search_path": "trap, pg_catalog",
    "DateStyle": "German",
    "standard_conforming_strings": "off",
}
TRAPS = """
CREATE SCHEMA trap;
CREATE FUNCTION trap.current_setting(text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'a function ran'; END$$;
CREATE FUNCTION trap.refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'a trigger ran'; END$$;
CREATE EVENT TRIGGER refuse ON ddl_command_start EXECUTE FUNCTION trap.refuse();
ALTER EVENT TRIGGER refuse ENABLE ALWAYS
"""
HARDENING = """
REVOKE ALL ON DATABASE postgres FROM PUBLIC;
REVOKE ALL ON SCHEMA pg_catalog FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA pg_catalog FROM PUBLIC, howdah_replication;
REVOKE ALL ON ALL TABLES IN SCHEMA pg_catalog FROM PUBLIC;
ALTER ROLE howdah_replication NOLOGIN NOREPLICATION CONNECTION LIMIT 0
"""


def mend(primary):
    return primary.cluster.act("EnsureOwnRoles", primary=primary.name, isFirstImage=False)


def as_replication_role(primary, statement):
    return primary.run("psql", "-XAt", f"{primary.conninfo()} dbname=postgres", "-c", statement).strip()


@pytest.fixture(scope="module")
def hostile(new_shared_cluster):
    access = {"roles": [{"name": "o'wner\\"}], "databases": [{"name": "shop", "extensions": [{"name": "pg_trgm"}]}]}
    primary = new_shared_cluster(in_directory(), **access).primary()
    primary.commit("a")
    primary.sql("CREATE DATABASE shop")
    for database in ("postgres", "shop"):
        primary.sql(TRAPS, database=database)
    for name, value in HOSTILE.items():
        for subject in ("ROLE ALL", "ROLE postgres", "ROLE howdah_replication", "DATABASE postgres", "DATABASE shop"):
            primary.sql(f"ALTER {subject} SET {name} = {value if name == 'search_path' else repr(value)}")
    mend(primary)
    return primary


def test_case_50_backups_dumps_drills_clones_and_probes_end(hostile):
    hostile.back_up()
    dump = hostile.back_up("logical")
    assert "server" in hostile.call("howdah-probe")
    succeeded(hostile.cluster.instance().drill(query="SELECT count(*) = 1 FROM public.rows", database="postgres"))
    succeeded(hostile.cluster.instance().restore(backup=dump["id"]))
    assert hostile.replica().rows() == "a"


def test_case_50_an_import_ends(hostile, new_cluster):
    hostile.sql("ALTER ROLE postgres PASSWORD 'secret'")
    copy = new_cluster(name="copy").instance()
    login = {"host": "localhost", "port": str(hostile.port), "username": "postgres", "password": "secret"}
    copy.cluster.secrets["old"] = login
    succeeded(copy.run_task(copy.fill_request({"import": {"connectionSecret": "old"}})))
    assert copy.open().rows() == "a"


def test_case_51_roles_and_extensions_are_applied_and_no_function_of_a_user_runs(hostile):
    status = hostile.cluster.act("EnsureAccess", primary=hostile.name, version="1")["status"]
    assert [entry.get("problem") for entry in status["roles"] + status["databases"]] == [None, None]
    assert hostile.sql("SELECT count(*) FROM pg_extension WHERE extname = 'pg_trgm'", database="shop") == 1
    hostile.cluster.act("EnsureLookup", primary=hostile.name)
    assert not re.search("a (function|trigger) ran", hostile.log())


def test_case_51_patroni_starts_clones_and_switches_over(new_cluster):
    # The server's own value times the login too, before any session's can apply.
    cluster = new_cluster(parameters=HOSTILE | {"transaction_timeout": "2s"}, **on_hosts())
    etcd = cluster.instance(Etcd).start()
    one, two = first_primary(etcd, cluster.instance(Member).boot()), cluster.instance(Member).boot()
    mend(one)
    etcd.set_gate(open=True)
    until(lambda: one.holds("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')"))
    until(lambda: one.ask_patroni("switchover", leader=one.pod, candidate=two.pod)["ok"])
    until(lambda: two.holds(IS_PRIMARY) and one.holds("EXISTS (SELECT FROM pg_stat_wal_receiver)"))


def test_case_52_howdah_gets_connections_when_applications_have_all_others(new_cluster):
    primary = new_cluster(in_directory(), parameters={"max_connections": 15}).primary()
    primary.sql("CREATE ROLE app LOGIN PASSWORD 'secret'")
    mend(primary)
    sessions = []
    with pytest.raises(psycopg2.OperationalError, match="reserved for"):
        while len(sessions) < 16:
            login = {"user": "app", "password": "secret", "dbname": "postgres"}
            sessions.append(psycopg2.connect(host="127.0.0.1", port=primary.port, **login))
    assert as_replication_role(primary, "SELECT 1") == "1"
    assert "server" in primary.call("howdah-probe")
    primary.back_up()
    said = primary.run("python3", "-c", "import json; from howdah.write_check import check; print(json.dumps(check()))")
    assert json.loads(said)["refusal"] == {"cause": "TooManyConnections"}


def test_case_53_only_the_slots_that_were_howdahs_are_dropped(new_cluster):
    cluster = new_cluster(**on_hosts())
    primary = first_primary(cluster.instance(Etcd).start(), cluster.instance(Member).boot())
    for name in ("mine", "db_gone_0", "db_kept_0"):
        primary.sql("SELECT pg_create_physical_replication_slot(%s, true)", name)
    for name in ("pg_16400_sync_16390_7", "retired"):
        primary.sql("SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", name)
    # Three of Patroni's loops.
    time.sleep(3)
    cluster.act("DropSlots", instance=primary.name, retired=["retired"], instances=["db-kept"])
    slots = primary.sql("SELECT array_agg(slot_name::text ORDER BY slot_name) FROM pg_replication_slots")
    assert slots == ["db_kept_0", "mine", "pg_16400_sync_16390_7"]


def test_case_69_what_a_hardening_takes_is_put_back_and_nothing_is_written_after_that(primary):
    primary.sql(HARDENING)
    mend(primary)
    assert as_replication_role(primary, "SELECT count(*) > 0 FROM pg_settings, pg_ls_dir('.', true, false)") == "t"
    primary.replica()
    next_transaction = primary.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())")
    mend(primary)
    assert primary.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())") == next_transaction
    assert not primary.sql("SELECT has_database_privilege('public', 'postgres', 'CONNECT')")


def test_case_69_the_database_postgres_is_put_back(primary):
    primary.sql("DROP DATABASE postgres WITH (FORCE)", database="template1")
    assert "is put back" in mend(primary)["events"][0]
    assert as_replication_role(primary, "SELECT 1") == "1"


def test_case_70_a_restore_and_a_clone_cross_a_new_tablespace(backed_up):
    backed_up.run("mkdir", "-p", "/data/spaces/one")
    backed_up.sql("CREATE TABLESPACE one LOCATION '/data/spaces/one'")
    backed_up.sql("ALTER TABLE rows SET TABLESPACE one")
    backed_up.commit("b")
    backed_up.archive_wal()
    copy = backed_up.cluster.instance()
    succeeded(copy.restore())
    assert copy.open().rows() == "a b"

    backed_up.back_up()
    again = backed_up.cluster.instance()
    failure(again.restore(backup="latest", target={"name": "never"}))
    succeeded(again.restore())
    assert again.open().rows() == backed_up.replica().rows() == "a b"


def test_case_74_names_with_accents_work_in_a_latin1_cluster(new_cluster):
    access = {"roles": [{"name": "rené"}], "databases": [{"name": "café", "owner": "rené"}]}
    cluster = new_cluster(in_directory(), initdb={"encoding": "LATIN1"}, **access)
    primary = cluster.instance()
    primary.initdb()
    primary.start().survey(mode="claim")
    for _ in range(2):
        status = cluster.act("EnsureAccess", primary=primary.name, version="1")["status"]
        assert [entry.get("problem") for entry in status["roles"] + status["databases"]] == [None, None]
    primary.sql("CREATE TABLE own AS SELECT 'née' AS name", database="café")
    assert "café" in primary.call("howdah-probe")["server"]["databases"]
    copy = cluster.instance()
    succeeded(copy.restore(backup=primary.back_up("logical")["id"]))
    assert copy.open().sql("TABLE own", database="café") == "née"
    assert copy.path(DATA).exists()


def test_case_75_roles_that_no_pooler_can_log_in_are_named(primary):
    primary.sql("SET password_encryption = md5; CREATE ROLE old LOGIN PASSWORD 'secret'")
    assert primary.cluster.act("EnsureLookup", primary=primary.name)["status"] == {"md5Roles": ["old"]}
