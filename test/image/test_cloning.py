"""howdah-clone, which Patroni runs to make a replica."""

import pytest

from howdah.catch_up import RESTORE_COMMAND
from howdah.cloning.from_repository import seconds_saved
from support.instance import DATA, SMALL_WAL
from support.repository import directory_of
from support.waiting import until

pytestmark = pytest.mark.slow

GB = 10**9


def test_wal_is_held_through_the_copy_and_its_replay_though_the_slot_may_hold_little(new_cluster):
    primary = new_cluster(parameters=SMALL_WAL | {"max_slot_wal_keep_size": "64MB"}).primary()
    clone = primary.cluster.instance()
    slot = clone.environment["HOWDAH_POD"].replace("-", "_")
    is_received = "SELECT pg_current_wal_lsn() - restart_lsn < 2 ^ 24 FROM pg_replication_slots WHERE slot_name = %s"

    def write(count):
        for _ in range(count):
            primary.switch_wal()
            until(lambda: primary.sql(is_received, slot))
            primary.sql("CHECKPOINT")

    # The copy takes as long as this file is being sent.
    with primary.path(f"{DATA}/large").open("w") as large:
        large.truncate(2**27)
    cloning = clone.spawn("howdah-clone", f"--connstring={primary.conninfo()}")
    sending = "SELECT pid FROM pg_stat_progress_basebackup WHERE phase = 'streaming database files'"
    while not (sender := primary.sql(sending)):
        assert cloning.poll() is None
    primary.signal(sender, "STOP")
    write(10)
    primary.signal(sender, "CONT")
    assert cloning.wait() == 0
    primary.commit("a")
    write(8)

    clone.follow(primary, primary_slot_name=slot, restore_command=RESTORE_COMMAND).catch_up_with(primary)
    assert clone.rows() == "a"
    assert [each.name for each in clone.path("/data").iterdir()] == ["pgdata"]


def test_a_repository_that_is_another_clusters_is_not_used(backed_up):
    backed_up.cluster.uid = "a copy"
    clone = backed_up.cluster.instance()
    clone.run("touch", "/data/cloning-from-primary")
    said = clone.run("howdah-clone", f"--connstring={backed_up.conninfo()}")
    assert "it belongs to the cluster" in said and "Restoring" not in said


def test_after_a_failed_copy_it_comes_from_the_repository_and_else_from_the_primary_again(backed_up):
    primary = backed_up
    primary.commit("b")
    primary.fill_segments(3)
    primary.archive_wal()
    primary.commit("c")
    unreadable = primary.path(f"{DATA}/unreadable")
    clone, second = primary.cluster.instance(), primary.cluster.instance()
    unreadable.touch(mode=0)
    for each in (clone, second):
        assert each.attempt("howdah-clone", f"--connstring={primary.conninfo()}").returncode
    assert "Restoring the backup" in clone.run("howdah-clone", f"--connstring={primary.conninfo()}")
    clone.follow(primary).catch_up_with(primary)
    assert clone.rows() == "a b c"

    unreadable.unlink()
    next(directory_of(primary.cluster.repository).glob("backup/db/*F/backup.manifest")).write_text("")
    next(directory_of(primary.cluster.repository).glob("backup/db/*F/backup.manifest.copy")).write_text("")
    assert "the repository will not do" in second.run("howdah-clone", f"--connstring={primary.conninfo()}")
    second.follow(primary).catch_up_with(primary)
    assert second.rows() == "a b c"


@pytest.mark.parametrize(
    ("size", "backup_seconds", "wal", "is_quicker"),
    [(100 * GB, 200, GB, True), (100 * GB, 900, 0, False), (100 * GB, 200, 50 * GB, False), (GB, 1, 0, False)],
)
def test_the_repository_is_quicker_for_a_large_database_with_a_quick_and_recent_backup(
    size, backup_seconds, wal, is_quicker
):
    backup = {"sizeBytes": size, "started": 0, "finished": backup_seconds}
    assert (seconds_saved(backup, backup, wal) > 0) == is_quicker
