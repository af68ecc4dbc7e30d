import os
import time

from support.instance import DATA, failure, succeeded
from support.repository import directory_of, files_in, in_directory, segment_in
from support.waiting import until


def break_down(repository):
    directory_of(repository).chmod(0)


def mend(repository, primary):
    """A survey has the archiver try again at once."""
    directory_of(repository).chmod(0o755)
    assert "problem" not in primary.survey(repository["name"])


def has(repository, segment):
    return any(directory_of(repository).glob(f"archive/db/*/*/{segment}-*[!p]"))


def restored_rows(primary, **restore):
    copy = primary.cluster.instance()
    succeeded(copy.restore(**restore))
    return copy.open().rows()


def test_the_survey_says_up_to_when_the_archive_is_complete(primary):
    primary.commit("a")
    began = time.time()
    segment = primary.archive_wal()
    found = primary.survey()
    progress = found["contents"].pop("progress")
    assert found == {"contents": {"backups": [], "gaps": [], "timelines": [1]}, "dropped": 0}
    assert progress["wal"] == segment
    assert began - 0.1 < progress["closed"] < time.time()


def test_wal_that_has_waited_long_is_told_of(primary):
    primary.signal(primary.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'archiver'"), "STOP")
    waiting = primary.path(f"{DATA}/pg_wal/archive_status/{primary.switch_wal()}.ready")
    assert "problem" not in primary.survey()
    os.utime(waiting, (0, time.time() - 301))
    assert primary.survey()["problem"]["cause"] == "ArchiveBehind"


def test_a_repository_that_is_down_holds_up_no_other_and_misses_nothing(new_cluster):
    far, near = in_directory("far"), in_directory("near", compression="lz4")
    primary = new_cluster(far, near).primary()
    primary.archive_wal()
    break_down(far)
    segments = [primary.switch_wal() for _ in range(3)]
    until(lambda: has(near, segments[-1]))
    assert primary.survey("far")["problem"]["cause"] == "RepositoryError"
    mend(far, primary)
    primary.archive_wal()
    assert [segment_in(far, each).suffix for each in segments] == [".zst"] * 3
    assert [segment_in(near, each).suffix for each in segments] == [".lz4"] * 3
    assert primary.survey("far")["contents"]["gaps"] == []


def test_wal_is_dropped_before_the_disk_fills_and_no_restore_crosses_the_gap(new_cluster):
    far, near = in_directory("far"), in_directory("near")
    small = {"min_wal_size": "32MB", "max_wal_size": "48MB", "wal_keep_size": 0}
    primary = new_cluster(far, near, parameters=small).primary(volume="180M")
    primary.back_up(repository="far")
    primary.back_up(repository="near")
    primary.commit("before")
    primary.archive_wal()
    break_down(far)
    # More than the whole volume.
    for _ in range(12):
        segment = primary.switch_wal()
        # PostgreSQL's archiver rests after three failures, until it is woken.
        until(lambda: has(near, segment) or not primary.sql("SELECT pg_reload_conf()"))  # noqa: B023
        primary.sql("CHECKPOINT")
    assert primary.survey("far")["dropped"] > 0
    primary.commit("after")
    mend(far, primary)
    primary.archive_wal()

    found = primary.survey("far")
    [gap] = found["contents"]["gaps"]
    assert 0 < gap["from"] <= gap["to"] and has(far, gap["resumesAt"]) and found["dropped"] == 0
    assert primary.survey("near")["contents"]["gaps"] == []
    assert failure(primary.cluster.instance().restore(repository={"name": "far"})).startswith("ArchiveGap")
    assert restored_rows(primary, repository={"name": "near"}) == "before after"
    primary.back_up(repository="far")
    assert restored_rows(primary, repository={"name": "far"}) == "before after"


def test_a_successor_sends_the_wal_that_a_lost_primary_never_did(backed_up):
    primary, replica = backed_up, backed_up.replica()
    primary.signal(primary.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'archiver'"), "STOP")
    primary.commit("unsent")
    unsent = primary.switch_wal()
    primary.commit("b")
    replica.catch_up_with(primary)
    primary.close()
    assert not has(primary.cluster.repository, unsent)

    replica.promote()
    replica.commit("c")
    replica.archive_wal()
    assert replica.survey()["contents"]["gaps"] == []
    assert restored_rows(replica) == "a unsent b c"


def test_wal_waits_for_a_repository_that_is_not_set_up_yet(new_cluster):
    repository = in_directory()
    primary = new_cluster(repository).instance()
    primary.initdb()
    segment = primary.start().switch_wal()
    until(lambda: primary.sql("SELECT failed_count FROM pg_stat_archiver"))
    assert primary.survey()["problem"]["cause"] == "NotClaimed"
    assert files_in(repository) == {}
    assert "problem" not in primary.survey(mode="claim")
    assert has(repository, segment)


def test_wal_is_kept_while_the_pod_has_no_remotes_yet(primary):
    primary.path("/etc/howdah/remotes/remotes.json").unlink()
    segment = primary.switch_wal()
    assert primary.attempt("howdah-pgbackrest", "push", segment).returncode == 1
