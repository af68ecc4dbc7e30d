"""What a member publishes, so that the operator need not poll it."""

import time

import pytest

from support import contract
from support.patroni import Etcd, Member, first_primary, on_hosts
from support.waiting import until

QUICK = """
import sys
if "howdah.run_patroni" in sys.orig_argv:
    import howdah.mends.etcd, howdah.mends.member
    from howdah.mends import server_report as mend
    mend.EVERY_SECONDS = mend.CATALOGS_EVERY_SECONDS = 0.2
"""
DRIFT = [
    ("postgres", "ALTER ROLE reader PASSWORD 'by hand'"),
    ("postgres", "ALTER ROLE reader SET work_mem = '1MB'"),
    ("postgres", "GRANT pg_monitor TO reader"),
    ("postgres", "ALTER DATABASE shop OWNER TO reader"),
    ("shop", "GRANT SELECT ON orders TO reader"),
    ("shop", "REVOKE SELECT ON orders FROM reader"),
    ("shop", "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader"),
    ("shop", "CREATE TABLE later ()"),
    ("shop", "CREATE EXTENSION citext; DROP EXTENSION citext"),
]


@pytest.fixture
def etcd(new_cluster):
    return new_cluster(parameters={"allow_alter_system": "on"}, **on_hosts()).instance(Etcd).start()


@pytest.fixture
def primary(etcd):
    member = etcd.cluster.instance(Member, volume="300M")
    member.write("/tmp/site", {"sitecustomize.py": QUICK})
    member.environment["PYTHONPATH"] += ":/tmp/site"
    return first_primary(etcd, member.boot())


@pytest.fixture
def report(etcd, primary):
    until(lambda: etcd.record_of(primary).get("serverReport", {}).get("catalogs"))
    return lambda: contract.fitting(etcd.record_of(primary)["serverReport"], "serverReport")


def psql(member, database, sql):
    member.run("psql", "--dbname", database, "--command", sql)


def steady(read):
    """Its value, once it has stayed for several of the member's looks."""

    def unchanged():
        before = read()
        time.sleep(1)
        return read() == before and before

    return until(unchanged)


def test_the_catalogs_take_a_new_value_for_each_change_and_none_for_rows(primary, report):
    psql(primary, "postgres", "CREATE DATABASE shop")
    psql(primary, "shop", "CREATE ROLE reader; CREATE TABLE orders (n int); CREATE TEMP TABLE first ()")
    seen = [steady(lambda: report()["catalogs"])]
    for database, sql in DRIFT:
        psql(primary, database, sql)
        until(lambda: report()["catalogs"] not in seen)
        seen.append(steady(lambda: report()["catalogs"]))
    psql(primary, "shop", "INSERT INTO orders VALUES (1); ANALYZE orders")
    assert steady(lambda: report()["catalogs"]) == seen[-1]

    psql(primary, "postgres", "ALTER SYSTEM SET track_counts = off")
    psql(primary, "postgres", "SELECT pg_reload_conf()")
    until(lambda: "catalogs" not in report())


def test_a_disk_that_fills_and_a_slot_that_is_lost_are_reported(etcd, primary, report):
    first = report()
    assert (first["settingsVersion"], first["lostSlots"]) == (primary.sql("SHOW howdah.settings_version"), [])
    primary.run("fallocate", "--length", "90M", "/data/filler")
    until(lambda: report()["percentUsed"] >= first["percentUsed"] + 30)
    primary.run("rm", "/data/filler")

    psql(primary, "postgres", "ALTER SYSTEM SET max_slot_wal_keep_size = 0")
    psql(primary, "postgres", "ALTER SYSTEM SET wal_keep_size = 0")
    psql(primary, "postgres", "SELECT pg_reload_conf(), pg_create_physical_replication_slot('idle', true)")
    for _ in range(3):
        psql(primary, "postgres", "SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()")
        psql(primary, "postgres", "CHECKPOINT")
    until(lambda: report()["lostSlots"] == ["idle"])


def test_a_busy_member_tells_its_position_seldom_and_in_the_end_truly(etcd, primary, report):
    told = set()
    for _ in range(16):
        psql(primary, "postgres", "SELECT pg_logical_emit_message(true, '', '')")
        told.add(etcd.record_of(primary)["xlog_location"])
        time.sleep(0.5)
    # Its loop takes a second here.
    assert len(told) <= 4
    written = primary.sql("SELECT pg_current_wal_flush_lsn() - '0/0'")
    until(lambda: etcd.record_of(primary)["xlog_location"] >= written)


def test_no_login_waits_for_a_database_that_is_locked(primary, report):
    psql(primary, "postgres", "CREATE DATABASE shop")
    psql(primary, "shop", "CREATE TABLE orders (n int)")
    writer = primary.connect("shop")
    locker = primary.connect("shop")
    writer.cursor().execute("INSERT INTO orders VALUES (1)")
    steady(lambda: report()["catalogs"])
    locker.cursor().execute("BEGIN; LOCK pg_class")
    writer.cursor().execute("INSERT INTO orders VALUES (2)")
    writer.close()
    time.sleep(2)
    assert primary.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0
    locker.close()
