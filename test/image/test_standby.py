"""The leader of a standby cluster."""

import re

import pytest

from support.instance import failure, succeeded
from support.repository import directory_of, files_in, in_directory
from support.standby import causes, fill, follow, leader_of
from support.waiting import until

HBA = ["hostssl replication follower all scram-sha-256"]
PASSWORD = "it's = \\ odd"


@pytest.fixture(scope="module")
def source(new_shared_cluster):
    source = new_shared_cluster(
        in_directory(), hba=HBA, tls={"dnsNames": ["127.0.0.1"]}, parameters={"max_connections": 120}
    ).primary()
    source.sql("CREATE ROLE follower LOGIN REPLICATION PASSWORD %s", PASSWORD)
    source.back_up()
    return source


def test_it_follows_an_archive_across_timelines_and_only_reads_it(backed_up, new_cluster):
    primary, replica, repository = backed_up, backed_up.replica(), backed_up.cluster.repository
    leader = leader_of(new_cluster, repository=repository)
    assert succeeded(fill(leader))["message"].endswith("to follow its archive")
    assert follow(leader).rows() == "a"

    primary.stop()
    replica.promote()
    replica.commit("b")
    replica.archive_wal()
    before = files_in(repository)
    until(lambda: leader.rows() == "a b")
    until(lambda: leader.call("howdah-standby")["lag"] == 0)
    found = leader.call("howdah-standby")
    assert (found["streaming"], found["problems"]) == (False, [])

    # The region is lost.
    directory_of(repository).chmod(0)
    assert causes(leader) == ["RepositoryError"]
    leader.promote()
    leader.commit("c")
    assert leader.rows() == "a b c"
    directory_of(repository).chmod(0o755)
    assert files_in(repository) == before


def test_it_tells_when_it_is_behind_and_gets_no_wal(source, new_cluster):
    leader = leader_of(new_cluster, repository=source.cluster.repository)
    succeeded(fill(leader))
    follow(leader).sql("SELECT pg_wal_replay_pause()")
    until(lambda: leader.sql("SELECT pg_get_wal_replay_pause_state() = 'paused'"))
    source.archive_wal()
    assert leader.call("howdah-standby")["lag"] > 0
    leader.write("/run/howdah", {"standby.json": f'{{"lsn": "{leader.call("howdah-standby")["lsn"]}", "at": 0}}'})
    assert causes(leader) == ["NotFollowing"]


def test_it_clones_a_primary_and_streams_from_it_by_password(source, new_cluster):
    login = {"username": "follower", "password": "wrong", "ca.crt": source.cluster.certificates["ca.crt"]}
    upstream = {"host": "127.0.0.1", "port": source.port, "credentialsSecret": "upstream"}
    leader = leader_of(new_cluster, {"upstream": login}, primary=upstream)
    assert re.match("SourceRefuses: .*password authentication failed", failure(fill(leader)))
    login["password"] = PASSWORD
    leader.cluster.use()
    assert succeeded(fill(leader))["message"] == "Cloned the server at 127.0.0.1"

    follow(leader)
    source.commit("streamed")
    leader.catch_up_with(source)
    assert leader.rows().endswith("streamed")
    found = leader.call("howdah-standby")
    assert (found["streaming"], found["problems"]) == (True, [])
    leader.signal(leader.sql("SELECT pid FROM pg_stat_wal_receiver"), "STOP")
    source.commit("unseen")
    assert leader.call("howdah-standby")["lag"] > 0

    del leader.cluster.secrets["upstream"]
    leader.cluster.use()
    assert causes(leader) == ["SecretMissing"]


def test_it_tells_when_its_source_has_other_data(source, new_cluster):
    leader = leader_of(new_cluster, repository=source.cluster.repository)
    leader.initdb()
    leader.start().stop()
    leader.path("/data/pgdata/standby.signal").touch()
    leader.start()
    assert causes(leader) == ["OtherData"]
