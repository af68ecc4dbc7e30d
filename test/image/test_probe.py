"""howdah-probe, with the volume report that the gate publishes too."""

import os
import socket

import pytest

from support.instance import DATA
from support.waiting import until


@pytest.fixture
def primary(new_cluster):
    return new_cluster().primary(volume="500M")


def report(instance):
    return instance.call("howdah-probe", "--volume")["volume"]


def position(lsn):
    high, low = lsn.split("/")
    return int(high, 16) << 32 | int(low, 16)


def test_the_probe_tells_of_the_disk_and_the_server(primary):
    primary.sql("SELECT pg_create_physical_replication_slot('kept', true)")
    with primary.path(f"{DATA}/postgresql.conf").open("a") as conf:
        conf.write("max_connections = 101\n")
    primary.sql("SELECT pg_reload_conf()")
    until(lambda: primary.sql("SELECT pg_conf_load_time() > pg_postmaster_start_time()"))
    found = primary.call("howdah-probe")
    server = found["server"]
    assert found["diskBytes"] == 500 * 2**20 > found["usedBytes"] > found["walBytes"] >= 2**24
    assert (found["busy"], "volume" in found) == (False, False)
    parameters = primary.cluster.operator("settings")["patroni"]["postgresql"]["parameters"]
    assert server["settingsVersion"] == parameters["howdah.settings_version"]
    assert server["pendingRestart"] == ["max_connections"]
    assert server["slots"] == [{"name": "kept", "lost": False}]
    assert {"pgaudit", "vector"} <= set(server["libraries"]) and "postgres" in server["databases"]
    assert server["wal"] == {"timeline": 1, "history": {}, "oldest": 2**24}


def test_a_slot_whose_wal_is_gone_is_lost(new_cluster):
    primary = new_cluster(parameters={"max_slot_wal_keep_size": "1MB", "wal_keep_size": 0}).primary()
    primary.sql("SELECT pg_create_physical_replication_slot('away', true)")
    for _ in range(3):
        primary.switch_wal()
        primary.sql("CHECKPOINT")
    assert primary.call("howdah-probe")["server"]["slots"] == [{"name": "away", "lost": True}]


def test_an_empty_volume_holds_nothing_and_a_clone_under_way_is_busy(primary):
    empty = primary.cluster.instance()
    empty.write("/data/unfinished", {"PG_VERSION": "17\n"})
    found = empty.call("howdah-probe", "--volume")
    assert (found["volume"], "server" in found) == ({"holds": "nothing"}, False)

    primary.signal(primary.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"), "STOP")
    clone = empty.spawn("howdah-clone", f"--connstring={primary.conninfo()}")
    assert "volume" not in until(lambda: (found := empty.call("howdah-probe", "--volume"))["busy"] and found)
    primary.close()
    assert clone.wait() != 0
    assert report(empty) == {"holds": "nothing"}


def test_the_report_finds_commits_after_the_last_checkpoint(primary):
    system = primary.sql("SELECT system_identifier::text FROM pg_control_system()")
    primary.switch_wal()
    before = primary.sql("SELECT pg_current_wal_insert_lsn()")
    primary.commit("late")
    primary.stop("immediate")
    found = report(primary)
    assert position(found.pop("lsn")) > position(before)
    version = int(os.environ["PG_MAJOR"])
    assert found == {"holds": "data", "version": version, "systemID": system, "timeline": 1, "wasPrimary": True}


def test_the_report_ranks_members_and_sees_a_promotion_before_its_checkpoint(primary):
    behind, ahead = primary.replica(), primary.replica()
    behind.stop()
    primary.commit("a")
    ahead.catch_up_with(primary)
    assert "wal" not in ahead.call("howdah-probe")["server"]
    assert ahead.call("howdah-probe")["replaying"] == primary.sql("SELECT pg_walfile_name(pg_current_wal_lsn())")
    assert "replaying" not in primary.call("howdah-probe")
    assert position(report(behind)["lsn"]) < position(report(ahead)["lsn"])
    assert not report(behind)["wasPrimary"]

    primary.stop("immediate")
    ahead.signal(ahead.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"), "STOP")
    ahead.sql("SELECT pg_promote()")
    wal = ahead.call("howdah-probe")["server"]["wal"]
    assert (wal["timeline"], list(wal["history"])) == (2, ["1"])
    assert ahead.sql("SELECT timeline_id FROM pg_control_checkpoint()") == 1
    assert (report(ahead)["timeline"], report(ahead)["wasPrimary"]) == (2, True)


@pytest.mark.parametrize("lost", ["PG_VERSION", "global/pg_control", "pg_wal/0*"])
def test_damaged_data_is_unreadable_and_not_empty(new_cluster, lost):
    instance = new_cluster().instance()
    instance.initdb()
    for file in instance.path(DATA).glob(lost):
        file.unlink()
    found = report(instance)
    assert found["holds"] == "unreadable" and found["problem"]


def test_a_rewind_is_found_before_a_restart(new_cluster):
    member = new_cluster().instance()

    def is_found():
        return member.cluster.act("FindRecovery", instance=member.name)["found"]

    assert not is_found()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        member.spawn("pg_rewind", "-D", "/data", f"--source-server=host=127.0.0.1 port={silent.getsockname()[1]}")
        until(is_found)
    until(lambda: not is_found())
