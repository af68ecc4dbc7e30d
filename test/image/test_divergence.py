"""Case 41: a replica and its primary with different WAL on one timeline."""

import shutil

from support.instance import DATA


def divergence_of(replica, primary):
    return primary.cluster.act("CompareWAL", replica=replica.name, primary=primary.name, timeline=1).get("divergence")


def test_a_replica_that_follows_or_lags_has_not_diverged(new_cluster):
    primary = new_cluster().primary()
    replica = primary.replica()
    for write in (lambda: primary.commit("a"), primary.switch_wal):
        replica.sql("SELECT pg_wal_replay_resume()")
        write()
        replica.catch_up_with(primary)
        assert divergence_of(replica, primary) is None
        replica.sql("SELECT pg_wal_replay_pause()")
        primary.commit("b")
        assert divergence_of(replica, primary) is None


def test_a_primary_that_went_back_to_an_older_copy_is_noticed_before_and_after_it_overtakes(new_cluster):
    primary = new_cluster().primary()
    replica = primary.replica()
    primary.stop()
    older = primary.cluster.instance()
    shutil.copytree(primary.path(DATA), older.path(DATA))
    primary.start().sql("INSERT INTO rows (name) SELECT 'only here' FROM generate_series(1, 100)")
    replica.catch_up_with(primary)
    primary.stop("immediate")
    assert "diverged" in divergence_of(replica, older.start())
    older.sql("SELECT pg_logical_emit_message(true, 'one long record', repeat('x', 1000000))")
    assert "diverged" in divergence_of(replica, older)


def test_a_replica_that_was_promoted_by_hand_is_left_to_its_rewind(new_cluster):
    primary = new_cluster().primary()
    replica = primary.replica()
    replica.promote()
    replica.commit("stray")
    replica.stop()
    replica.path(f"{DATA}/standby.signal").touch()
    replica.start()
    assert divergence_of(replica, primary) is None
