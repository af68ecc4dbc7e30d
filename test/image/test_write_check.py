"""What a member publishes about whether a new connection could commit."""

import time

import pytest

from support.instance import DATA
from support.patroni import IS_PRIMARY, Etcd, Member, first_primary, on_hosts
from support.waiting import until

# The waits of a real member would only be sat out.
QUICK = """
import sys
if "howdah.run_patroni" in sys.orig_argv:
    import howdah.mends.etcd, howdah.mends.member
    from howdah import write_check
    from howdah.mends import crashed_stop, write_check as mend
    crashed_stop.STANDBY_SECONDS = 5
    mend.EVERY_SECONDS, mend.HUNG_SECONDS, write_check.PATIENCE_SECONDS = 0.5, 6, 2
"""


@pytest.fixture
def etcd(new_cluster):
    return new_cluster(parameters={"allow_alter_system": "on"}, **on_hosts()).instance(Etcd).start()


def quick_member(etcd):
    member = etcd.cluster.instance(Member, volume="200M")
    member.write("/tmp/site", {"sitecustomize.py": QUICK})
    member.environment["PYTHONPATH"] += ":/tmp/site"
    return member


@pytest.fixture
def primary(etcd):
    member = quick_member(etcd)
    first_primary(etcd, member.boot())
    until(lambda: etcd.write_check_of(member) == {"slots": []})
    return member


def refusal_of(etcd, member):
    return etcd.write_check_of(member).get("refusal", {}).get("cause")


def postmaster_of(instance):
    return instance.path(f"{DATA}/postmaster.pid").read_text().split()[0]


def test_case_67_a_postmaster_that_hangs_is_reported_and_replaced_with_no_commit_lost(etcd, primary):
    primary.sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    hung = postmaster_of(primary)
    primary.signal(hung, "STOP")
    until(lambda: refusal_of(etcd, primary) == "NotAnswering")
    until(lambda: "killing PostgreSQL" in primary.log())
    until(lambda: primary.holds(IS_PRIMARY) and not refusal_of(etcd, primary))
    assert (primary.rows(), postmaster_of(primary) == hung) == ("a", False)


def test_case_67_a_server_that_is_only_slow_is_reported_and_left_running(etcd, primary):
    before = postmaster_of(primary)
    session = primary.connect()
    session.cursor().execute("ALTER SYSTEM SET pre_auth_delay = 4")
    session.cursor().execute("SELECT pg_reload_conf()")
    until(lambda: refusal_of(etcd, primary) == "NotAnswering")
    time.sleep(9)
    session.cursor().execute("ALTER SYSTEM RESET pre_auth_delay")
    session.cursor().execute("SELECT pg_reload_conf()")
    until(lambda: not refusal_of(etcd, primary))
    assert postmaster_of(primary) == before


def test_case_68_a_full_disk_is_named_and_the_check_itself_writes_nothing(etcd, primary):
    before = (postmaster_of(primary), primary.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())"))
    primary.attempt("sh", "-c", "cat /dev/zero >/data/filler")
    until(lambda: refusal_of(etcd, primary) == "DiskFull")
    primary.path("/data/filler").unlink()
    until(lambda: not refusal_of(etcd, primary))
    assert (postmaster_of(primary), primary.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())")) == before


def test_case_67_a_postmaster_that_hangs_while_patroni_stops_it_is_killed_too(primary):
    primary.signal(postmaster_of(primary), "STOP")
    # Patroni then waits for the postmaster to end, with no limit.
    primary.spawn("pkill", "-TERM", "--oldest", "--full", "howdah.run_patroni")
    until(lambda: "killing PostgreSQL" in primary.log())


def stop_just_after_a_crash(member):
    postmaster, origins = postmaster_of(member), f"{DATA}/pg_logical/replorigin_checkpoint"
    checkpointer = member.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
    interruptions = member.log().count("database system was interrupted")
    member.signal(str(checkpointer), "STOP")
    # Reading this holds the startup process just before it tells the postmaster that recovery has begun.
    member.run("sh", "-c", f"mv {origins} /tmp/origins && mkfifo {origins}")
    member.signal(str(checkpointer), "KILL")
    until(lambda: member.log().count("database system was interrupted") > interruptions)
    member.spawn("pkill", "-TERM", "--oldest", "--full", "howdah.run_patroni")
    until(lambda: "received fast shutdown request" in member.log())
    member.run("sh", "-c", f"cat /tmp/origins >{origins}; mv /tmp/origins {origins}")
    until(lambda: member.attempt("kill", "-0", postmaster).returncode != 0)
    until(lambda: member.attempt("pgrep", "--full", "howdah.run_patroni").returncode != 0)


def test_a_stop_that_comes_just_after_a_crash_ends(primary):
    primary.sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    stop_just_after_a_crash(primary)
    primary.boot()
    until(lambda: primary.holds(IS_PRIMARY))
    assert primary.rows() == "a"


def test_a_stop_that_comes_just_after_a_standby_has_crashed_ends(etcd, primary):
    etcd.set_gate(open=True)
    standby = quick_member(etcd).boot()
    until(lambda: primary.holds("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')"))
    primary.sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    stop_just_after_a_crash(standby)
    assert "still in archive recovery" in standby.log()
    standby.boot()
    until(lambda: standby.holds("EXISTS (SELECT FROM rows)"))


def test_case_51_databases_whose_sessions_are_read_only_by_default_are_named(etcd, primary):
    def named():
        return etcd.write_check_of(primary).get("readOnlyByDefault")

    primary.sql("CREATE DATABASE shop")
    primary.sql("ALTER DATABASE shop SET default_transaction_read_only = yes")
    until(lambda: named() == ["shop"])
    primary.sql("ALTER DATABASE shop SET default_transaction_read_only = off")
    primary.sql("ALTER SYSTEM SET default_transaction_read_only = on")
    primary.sql("SELECT pg_reload_conf()")
    until(lambda: named() == ["postgres"])
    assert not refusal_of(etcd, primary)
