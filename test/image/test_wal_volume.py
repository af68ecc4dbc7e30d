"""WAL on a volume of its own, under the image's own command."""

import pytest

from support.instance import DATA
from support.patroni import IS_PRIMARY, Etcd, Member, first_primary, on_hosts
from support.waiting import until

MOVE = "from howdah import wal_volume; wal_volume.move()"


@pytest.fixture
def cluster(new_cluster):
    return new_cluster(**on_hosts())


def is_moved(instance):
    return instance.run("readlink", "--canonicalize", f"{DATA}/pg_wal").strip() == "/howdah/wal/pg_wal"


def test_new_data_and_a_clone_have_their_wal_there_and_switch_over(cluster):
    etcd = cluster.instance(Etcd).start()
    one, two = (cluster.instance(Member, wal_volume="256M").boot() for _ in range(2))
    first_primary(etcd, one).sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    etcd.set_gate(open=True)
    until(lambda: one.holds("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')"))
    until(lambda: one.ask_patroni("switchover", leader=one.pod, candidate=two.pod)["ok"])
    until(lambda: two.holds(IS_PRIMARY) and one.holds("EXISTS (SELECT FROM pg_stat_wal_receiver)"))
    assert (is_moved(one), is_moved(two), two.rows()) == (True, True, "a")
    assert two.call("howdah-probe")["walDisk"]["diskBytes"] == 256 * 2**20

    two.attempt("dd", "if=/dev/zero", "of=/howdah/wal/filler", "bs=1M")
    until(lambda: etcd.write_check_of(two).get("refusal") == {"cause": "DiskFull", "onWALVolume": True})


def test_commits_that_are_only_in_the_wal_outlast_a_move_that_is_cut_short(cluster):
    etcd, one = cluster.instance(Etcd).start(), cluster.instance(Member, wal_volume="256M")
    one.initdb()
    one.start().sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    one.stop("immediate")
    one.write("/howdah/wal/pg_wal", {"000000010000000000000009": "of data that is gone"})
    one.run("python3", "-c", MOVE.replace("wal_volume.move", "wal_volume.finish_move = lambda: None; wal_volume.move"))
    assert not one.path(f"{DATA}/pg_wal").exists()
    assert until(one.boot().report)["holds"] == "data"
    etcd.set_gate(first=one.name)
    until(lambda: one.holds(IS_PRIMARY))
    assert (is_moved(one), one.rows()) == (True, "a")


def test_wal_that_does_not_fit_stays_where_it_is(cluster):
    one = cluster.instance(Member, wal_volume="8M")
    one.initdb()
    said = one.attempt("python3", "-c", MOVE).stderr.decode()
    assert "No space left on device. Raise walStorage.size" in said
    assert not is_moved(one) and one.start().sql("SELECT true")
