"""A replica that is promoted by hand starts a timeline that the cluster never served."""

import shutil
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from support.instance import succeeded
from support.repository import copy_of, directory_of, files_in, has, in_directory, let_go_quiet
from support.standby import causes, fill, follow, leader_of
from support.waiting import until

pytestmark = pytest.mark.slow

# As before a member follows another.
SET_ASIDE = ["python3", "-c", "from howdah.archiving.leftovers import set_aside; set_aside()"]


def stray_from(primary):
    """With no Patroni to ask, the replica archives its timeline, as the first image did."""
    replica = primary.replica()
    replica.promote()
    replica.commit("stray")
    replica.archive_wal()
    replica.close()


@pytest.fixture(scope="module")
def past(new_shared_cluster):
    """In `early` the stray timeline has the newest WAL. In `repository` the primary has outlived it."""
    primary = new_shared_cluster(in_directory()).primary()
    primary.commit("a")
    primary.back_up()
    stray_from(primary)
    early = copy_of(primary.cluster.repository)
    primary.commit("b")
    primary.archive_wal()
    return SimpleNamespace(primary=primary, early=early, repository=primary.cluster.repository)


def restored(instance, served=None, **restore):
    """The rows, and the warnings."""
    request = instance.restore_request(**restore) | ({"served": served} if served else {})
    warnings = succeeded(instance.run_task(request))["result"]["warnings"]
    return instance.open().rows(), warnings


def test_a_restore_leaves_it_out_by_the_archive_alone_and_says_so(past, new_cluster):
    assert past.primary.survey()["contents"]["timelines"] == [1, 2]
    rows, [warning] = restored(new_cluster().instance(), repository=past.repository)
    assert rows == "a b"
    assert warning.startswith("Timeline 2 was left out")


def test_a_restore_that_names_it_gets_its_rows(past, new_cluster):
    assert restored(new_cluster().instance(), repository=past.repository, target={"timeline": 2}) == ("a stray", [])


@pytest.mark.parametrize(("is_own", "is_same_data", "rows"), [(1, 1, "a"), (1, 0, "a stray"), (0, 1, "a stray")])
def test_the_served_timeline_counts_only_for_the_own_archive_and_data(past, new_cluster, is_own, is_same_data, rows):
    cluster = new_cluster()
    if is_own:
        cluster.uid = past.primary.cluster.uid
    system = past.primary.sql("SELECT system_identifier::text FROM pg_control_system()") if is_same_data else "7"
    assert restored(cluster.instance(), {"timeline": 1, "systemID": system}, repository=past.early)[0] == rows


def test_a_new_standby_does_not_follow_it(past, new_cluster):
    leader = leader_of(new_cluster, repository=past.repository)
    succeeded(fill(leader))
    follow(leader)
    assert until(lambda: leader.rows() != "a" and leader.rows()) == "a b"
    assert causes(leader) == []


def test_a_standby_that_has_followed_it_says_so(past, new_cluster):
    repository = copy_of(past.early)
    leader = leader_of(new_cluster, repository=repository)
    succeeded(fill(leader))
    follow(leader)
    until(lambda: leader.rows() == "a stray")
    shutil.copytree(directory_of(past.repository), directory_of(repository), dirs_exist_ok=True)
    assert causes(leader) == ["StrayTimeline"]


def test_it_keeps_no_cluster_on_the_same_volumes_from_taking_the_archive_over(past, new_cluster):
    repository = copy_of(past.repository)
    let_go_quiet(repository)
    heir = new_cluster(repository).instance()
    heir.write("/etc/howdah/tls", past.primary.cluster.certificates)
    heir.run("howdah-clone", f"--connstring={past.primary.conninfo()}")
    assert "problem" not in heir.open().survey(mode="claim")


def test_the_next_failover_sets_its_segments_aside(backed_up):
    primary, successor = backed_up, backed_up.replica()
    stray_from(primary)
    primary.commit("b")
    successor.catch_up_with(primary)
    primary.close()
    successor.promote()
    successor.commit("c")
    successor.archive_wal()
    aside = [name for name in files_in(successor.cluster.repository) if name.startswith("howdah.stray.wal/")]
    assert {name.endswith(".history") for name in aside} == {True, False}
    assert restored(successor.cluster.instance()) == ("a b c", [])


def test_a_real_failover_is_not_taken_for_one_when_the_former_primary_sends_leftovers(backed_up):
    backed_up.stop()
    former = backed_up.start(archive_command="false")
    successor = former.replica()
    successor.promote()
    former.commit("lost")
    former.switch_wal()
    former.stop("immediate")
    successor.commit("b")
    successor.archive_wal()
    leftovers = former.unarchived()
    former.run(*SET_ASIDE)
    until(lambda: not any(former.path("/data/leftovers").glob("0*[0-9A-F]")))
    assert has(former.cluster.repository, leftovers[-1])
    assert restored(successor.cluster.instance()) == ("a b", [])


class NotTheLeader(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(503)


@contextmanager
def called_a_replica(instance):
    """Stops the instance. Once it is started again, its Patroni says that it is not the leader."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*(instance.path(f"/etc/howdah/tls/member.{each}") for each in ("crt", "key")))
    with HTTPServer(("127.0.0.1", 0), NotTheLeader) as patroni:
        patroni.socket = tls.wrap_socket(patroni.socket, server_side=True)
        threading.Thread(target=patroni.serve_forever, daemon=True).start()
        instance.stop()
        # It outlives PostgreSQL, and would ask the old port.
        instance.attempt("pkill", "--full", "howdah.archiving.server")
        instance.environment["HOWDAH_PATRONI_PORT"] = str(patroni.server_address[1])
        yield
        instance.close()
        patroni.shutdown()


def test_it_stays_out_of_the_archive_while_patroni_calls_the_member_a_replica(backed_up):
    replica = backed_up.replica()
    with called_a_replica(replica):
        replica.follow(backed_up).promote()
        until(lambda: replica.sql("SELECT failed_count FROM pg_stat_archiver"))
        until(lambda: "timeline 2 stays out" in replica.log())
        replica.switch_wal()
        replica.stop()
        replica.run(*SET_ASIDE)
        assert any(replica.path("/data/leftovers").glob("0*[0-9A-F]"))
        backed_up.archive_wal()
        replica.run("python3", "-c", "from howdah.archiving.client import ask; ask('moved')")
        until(lambda: not any(replica.path("/data/leftovers").glob("0*[0-9A-F]")))
    assert not any(directory_of(backed_up.cluster.repository).glob("archive/db/*/00000002*"))
    assert backed_up.survey()["contents"]["timelines"] == [1, 2]


def test_a_former_primary_that_runs_on_does_not_make_its_successor_look_stray(backed_up):
    successor = backed_up.replica()
    successor.promote()
    successor.commit("b")
    successor.archive_wal()
    with called_a_replica(backed_up):
        backed_up.start()
        backed_up.commit("lost")
        segment = backed_up.switch_wal()
        until(lambda: backed_up.path(f"/data/pgdata/pg_wal/archive_status/{segment}.done").exists())
    assert restored(successor.cluster.instance()) == ("a b", [])
