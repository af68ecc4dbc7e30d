"""Two members under the real Patroni, with more WAL than a primary keeps."""

import http.client
import ssl
from types import SimpleNamespace

import pytest

from support.instance import DATA, SMALL_WAL, failure, succeeded
from support.patroni import IS_PRIMARY, Etcd, commit_without_standby, fail_over, on_hosts, primary_and_standby
from support.repository import in_directory
from support.waiting import until

pytestmark = pytest.mark.slow

STREAMS = "EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming')"


@pytest.fixture
def pair(new_cluster):
    cluster = new_cluster(in_directory(), parameters=SMALL_WAL | {"max_slot_wal_keep_size": "64MB"}, **on_hosts())
    etcd = cluster.instance(Etcd).start()
    one, two = primary_and_standby(etcd)
    one.sql("CREATE TABLE rows (n serial PRIMARY KEY, name text)")
    assert "problem" not in one.survey(mode="claim")
    return SimpleNamespace(etcd=etcd, one=one, two=two, repository=cluster.repository)


def outwrite(primary, *others):
    """Afterwards none of them has the WAL from before, unless it is unarchived."""
    for _ in range(3):
        primary.fill_segments(2)
        for each in (primary, *others):
            each.sql("CHECKPOINT")


def cut_off_from_repository(member):
    remotes = member.cluster.remotes()["remotes.json"]
    member.write("/etc/howdah/remotes", {"remotes.json": remotes.replace("/srv/repositories", "/proc/nowhere")})


def switch_over(old, new):
    until(lambda: old.ask_patroni("switchover", leader=old.pod, candidate=new.pod)["ok"])
    until(lambda: new.holds(IS_PRIMARY) and old.holds(STREAMS))


def test_a_former_primary_rejoins_with_a_backlog_and_fills_the_hole_that_it_left(pair):
    one, two = pair.one, pair.two
    one.back_up()
    one.archive_wal()
    cut_off_from_repository(one)
    one.commit("a")
    segment = one.switch_wal()
    until(lambda: outwrite(one, two) or not two.path(f"{DATA}/pg_wal/{segment}").exists())
    switch_over(one, two)
    two.commit("b")
    outwrite(two, one)
    two.archive_wal()
    assert pair.etcd.record_of(one)["hasLeftovers"]
    assert len(two.survey()["contents"]["gaps"]) == 1
    until(lambda: pair.etcd.record_of(one).get("leftoversFor") == ["main"])

    one.signal(one.run("pgrep", "--full", "howdah.archiving.server").split()[0], "KILL")
    one.cluster.use(pair.repository)
    until(lambda: "hasLeftovers" not in pair.etcd.record_of(one))
    assert two.survey()["contents"]["gaps"] == []
    assert two.restored_rows() == "a b"


def test_a_former_primary_is_rewound_and_catches_up_from_the_archive(pair):
    one, two = pair.one, pair.two
    one.sql("CHECKPOINT")
    one.commit("a")
    needed = one.archive_wal()
    one.fill_segments(1)
    one.archive_wal()
    commit_without_standby(one, "INSERT INTO rows (name) VALUES ('lost')")
    # After this, only the archive has the WAL since the last checkpoint that both members know.
    while one.path(f"{DATA}/pg_wal/{needed}").exists():
        one.sql("SELECT pg_switch_wal(); CHECKPOINT")
    fail_over(pair.etcd, one, two)
    two.commit("b")
    first = two.archive_wal()
    until(lambda: outwrite(two) or not two.path(f"{DATA}/pg_wal/{first}").exists())
    two.commit("c")
    two.archive_wal()

    one.boot()
    until(lambda: one.holds(STREAMS))
    one.catch_up_with(two)
    assert one.rows() == "a b c"
    assert "pg_rewind exit code=0" in one.log()
    until(lambda: not one.path("/run/howdah/catch-up.json").exists())


def test_a_half_rewound_member_archives_its_own_wal_and_none_of_the_successors(pair):
    one, two = pair.one, pair.two
    one.back_up()
    cut_off_from_repository(one)
    cut_off_from_repository(two)
    one.commit("a")
    one.switch_wal()
    commit_without_standby(one, "INSERT INTO rows (name) VALUES ('lost')")
    fail_over(pair.etcd, one, two)
    two.commit("b")
    successors = two.switch_wal()
    # pg_rewind waits for good when it opens this, after it has made the files of pg_wal and before it has filled them.
    two.run("touch", f"{DATA}/zz")
    one.run("mkfifo", f"{DATA}/zz")
    one.boot()
    until(one.path(f"{DATA}/pg_wal/archive_status/{successors}.ready").exists)
    one.crash()
    one.boot()
    until(lambda: "a rewind ended half way" in one.log() and pair.etcd.record_of(one).get("leftoversFor"))

    one.write("/etc/howdah/remotes", one.cluster.remotes())
    until(lambda: "hasLeftovers" not in pair.etcd.record_of(one))
    two.cluster.use(pair.repository)
    two.archive_wal()
    assert two.restored_rows() == "a b"


def test_a_standby_takes_a_backup_that_restores_and_only_a_member_may_ask_the_primary(pair):
    one, two = pair.one, pair.two
    one.commit("a")
    request = two.backup_request() | {"fromStandby": True}
    # All members share an address here, and so differ in their ports.
    two.environment["HOWDAH_PATRONI_PORT"] = str(one.patroni_port)
    table = one.path(f"{DATA}/{one.sql("SELECT pg_relation_filepath('pg_description')")}")
    table.chmod(0)
    backup = succeeded(two.run_task(request))["result"]["backup"]
    table.chmod(0o600)
    assert one.restored_rows(backup=backup["id"], target={"endOfBackup": True}) == "a"
    assert failure(one.run_task(one.backup_request() | {"fromStandby": True})).startswith("Interrupted")

    anyone = ssl.create_default_context(cadata=one.cluster.certificates["own-ca.crt"])
    anyone.check_hostname = False
    api = http.client.HTTPSConnection("127.0.0.1", one.patroni_port, context=anyone)
    api.request("POST", "/pgbackrest", "pgbackrest")
    assert api.getresponse().status == 403
