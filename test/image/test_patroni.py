"""The gate, and the real Patroni behind it."""

import http.client
import os
import ssl
import time

import pytest

from support.contract import fitting
from support.instance import DATA
from support.patroni import IS_PRIMARY, Etcd, Member, first_primary, on_hosts, primary_and_standby
from support.waiting import until


@pytest.fixture
def cluster(new_cluster):
    return new_cluster(**on_hosts())


@pytest.fixture
def etcd(cluster):
    return cluster.instance(Etcd).start()


def test_the_first_member_makes_the_data_the_next_clones_it_and_they_switch_over(cluster, etcd):
    one, two = cluster.instance(Member).boot(), cluster.instance(Member).boot()
    assert until(one.report) == until(two.report) == {"holds": "nothing"}
    first_primary(etcd, one).sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    assert (one.report(), two.report()) == (None, {"holds": "nothing"})

    etcd.set_gate(open=True)
    until(lambda: one.holds("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')"))
    assert two.rows() == "a"
    assert not one.ask_patroni("switchover", leader=one.pod, candidate="nobody")["ok"]
    until(lambda: one.ask_patroni("switchover", leader=one.pod, candidate=two.pod)["ok"])
    until(lambda: two.holds(IS_PRIMARY) and one.holds("EXISTS (SELECT FROM pg_stat_wal_receiver)"))
    assert not one.path("/run/howdah/planned-stop").exists()


def test_members_with_data_wait_at_a_shut_gate_and_say_why_they_cannot_start(cluster, etcd):
    kept, removed, other_version = (cluster.instance(Member) for _ in range(3))
    kept.initdb()
    removed.initdb()
    other_version.environment["HOWDAH_VERSION"] = "99"
    etcd.put("admitted", fitting([f"{each.pod}@127.0.0.1" for each in (kept, other_version)], "admittedHosts"))
    assert until(kept.boot().report) == kept.call("howdah-probe", "--volume")["volume"]
    system = kept.report()["systemID"]

    # Options for initdb do not touch data that is there.
    first_primary(etcd, kept)
    assert kept.sql("SELECT system_identifier::text FROM pg_control_system()") == system
    etcd.set_gate(open=True)
    assert until(removed.boot().report)["holds"] == "data"
    problem = f"the image has PostgreSQL {os.environ['PG_MAJOR']}, but spec.version is 99"
    assert until(other_version.boot().report) == {"holds": "unreadable", "problem": problem}


def test_case_74_an_initdb_that_fails_is_reported_and_can_be_corrected(cluster, etcd):
    member = cluster.instance(Member).boot()
    etcd.set_gate(first=member.name, initdb=["--locale=nowhere"])
    assert 'invalid locale name "nowhere"' in until(lambda: (member.report() or {}).get("problem"))
    assert not member.path(DATA).exists()
    cluster.spec["initdb"] = {"encoding": "LATIN1"}
    assert first_primary(etcd, member).sql("SHOW server_encoding") == "LATIN1"


def test_etcd_does_not_start_anew_once_its_data_is_gone(cluster):
    done = cluster.instance(Etcd).attempt("howdah-etcd")
    assert (done.returncode, done.stderr) == (1, b"howdah: etcd's data is gone\n")


def test_patroni_stops_trusting_a_ca_that_is_taken_out(cluster, etcd, new_cluster):
    other = new_cluster(name="other").instance()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    tls.load_cert_chain(*(other.path(f"/etc/howdah/tls/replication.{each}") for each in ("crt", "key")))
    member = cluster.instance(Member)

    def trusts_other():
        api = http.client.HTTPSConnection("127.0.0.1", member.patroni_port, context=tls, timeout=5)
        try:
            api.request("GET", "/liveness")
            return api.getresponse().status == 200
        except OSError:
            return False

    own = cluster.certificates["own-ca.crt"]
    member.write("/etc/howdah/tls", {"own-ca.crt": own + other.cluster.certificates["own-ca.crt"]})
    first_primary(etcd, member.boot())
    assert trusts_other()
    member.write("/etc/howdah/tls", {"own-ca.crt": own})
    assert member.ask_patroni("reload")["text"] == "reload scheduled"
    # It refuses everybody for a moment, while it listens anew.
    until(lambda: member.attempt("howdah-patroni", "reload", stdin=b"{}").returncode == 0 and not trusts_other())
    until(lambda: member.attempt("howdah-patroni", "restart", stdin=b'{"restart_pending": true}').returncode == 0)
    assert not trusts_other()


def test_case_35_a_volume_that_something_else_is_filling_is_neither_empty_nor_started(cluster, etcd):
    member = cluster.instance(Member).boot()
    assert until(member.report) == {"holds": "nothing"}
    member.write(DATA, {"PG_VERSION": "17\n"})
    until(lambda: member.report() == {"holds": "unreadable"})
    etcd.set_gate(first=member.name, initdb=[])
    time.sleep(2)
    assert [file.name for file in member.path(DATA).iterdir()] == ["PG_VERSION"]


def test_a_fenced_member_stops_cleanly_and_waits_at_the_open_gate(cluster, etcd):
    one = first_primary(etcd, cluster.instance(Member).boot())
    etcd.put("gate", fitting({"open": True, "fenced": [one.pod]}, "gate"))
    one.run("howdah-stop")
    until(lambda: "run_patroni" not in one.run("ps", "ax"))
    assert "shut down" in one.run("pg_controldata")
    assert until(one.boot().report)["holds"] == "data"
    one.run("howdah-stop")
    etcd.set_gate(open=True)
    until(lambda: one.holds(IS_PRIMARY))


def test_a_member_starts_though_another_process_has_the_id_of_its_killed_postmaster(cluster, etcd):
    one = first_primary(etcd, cluster.instance(Member).boot())
    one.crash()
    other = one.run("pgrep", "--exact", "sleep").split()[0]
    one.run("sh", "-c", f"sed -i 1s/.*/{other}/ /run/howdah/.s.PGSQL.*.lock")
    one.boot()
    until(lambda: one.holds(IS_PRIMARY) or "already exists" in one.log())
    assert one.holds(IS_PRIMARY)


def test_a_replica_that_has_seen_the_lock_free_is_not_promoted_by_an_older_one_with_its_name(cluster, etcd):
    one, two = primary_and_standby(etcd)
    one.crash()
    etcd.put("sync", {"leader": one.pod})
    etcd.run("etcdctl", "del", "/howdah/patroni/leader")
    until(lambda: "i am not the healthiest node" in two.log())
    etcd.run("etcdctl", "put", "/howdah/patroni/leader", two.pod)
    until(lambda: "unknown" in etcd.run("etcdctl", "get", "/howdah/patroni/sync") or two.holds(IS_PRIMARY))
    assert not two.holds(IS_PRIMARY)


def test_a_replica_that_restarts_is_not_promoted_by_an_older_lock_with_its_name(cluster, etcd):
    _, two = primary_and_standby(etcd)
    two.crash()
    etcd.run("etcdctl", "put", "/howdah/patroni/leader", two.pod)
    two.boot()
    until(lambda: "unknown" in etcd.run("etcdctl", "get", "/howdah/patroni/sync"))
    assert not two.holds(IS_PRIMARY)
