import os
import shutil
import time

from support.instance import DATA, SMALL_WAL, failure, succeeded
from support.repository import break_down, directory_of, files_in, has, in_directory, mend, segment_in
from support.waiting import until


def test_the_survey_says_up_to_when_the_archive_is_complete(primary):
    primary.commit("a")
    began = time.time()
    segment = primary.archive_wal()
    found = primary.survey()
    progress = found["contents"].pop("progress")
    assert found == {"contents": {"backups": [], "gaps": [], "timelines": [1]}, "dropped": 0}
    assert progress["wal"] == segment
    assert began - 0.1 < progress["closed"] < time.time()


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


def test_after_a_restart_the_backlog_of_one_repository_is_not_sent_again_to_another(new_cluster):
    far, near = in_directory("far"), in_directory("near")
    primary = new_cluster(far, near).primary()
    primary.archive_wal()
    break_down(far)
    segments = [primary.switch_wal() for _ in range(3)]
    progress = directory_of(near) / "howdah.progress"
    until(lambda: segments[-1] in progress.read_text())
    noted_at = progress.stat().st_mtime_ns
    primary.run("pkill", "-KILL", "--full", "howdah.archiving.server")
    until(lambda: primary.survey("far").get("backlog") and not primary.survey("near").get("backlog"))
    assert progress.stat().st_mtime_ns == noted_at
    mend(far, primary)
    until(lambda: all(has(far, each) for each in segments))


def test_wal_is_dropped_before_the_disk_fills_and_no_restore_crosses_the_gap(new_cluster):
    far, near = in_directory("far"), in_directory("near")
    primary = new_cluster(far, near, parameters=SMALL_WAL).primary(volume="180M")
    primary.back_up(repository="far")
    primary.back_up(repository="near")
    primary.commit("before")
    primary.archive_wal()
    break_down(far)
    # More than the whole volume.
    for _ in range(12):
        segment = primary.switch_wal()
        until(lambda: has(near, segment) and shutil.disk_usage(primary.path("/data")).free > 40 * 2**20)  # noqa: B023
    assert primary.survey("far")["dropped"] > 0
    primary.commit("after")
    mend(far, primary)
    primary.archive_wal()

    found = primary.survey("far")
    [gap] = found["contents"]["gaps"]
    assert 0 < gap["from"] <= gap["to"] and has(far, gap["resumesAt"]) and found["dropped"] == 0
    assert primary.survey("near")["contents"]["gaps"] == []
    assert failure(primary.cluster.instance().restore(repository={"name": "far"})).startswith("ArchiveGap")
    assert primary.restored_rows(repository={"name": "near"}) == "before after"
    primary.back_up(repository="far")
    assert primary.restored_rows(repository={"name": "far"}) == "before after"


def test_a_successor_sends_the_wal_that_a_lost_primary_never_did(backed_up):
    primary, replica = backed_up, backed_up.replica()
    primary.archive_wal()
    primary.write("/etc/howdah/remotes", {"remotes.json": "{}"})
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
    assert replica.restored_rows() == "a unsent b c"


def test_a_successor_archives_though_its_copy_of_an_archived_segment_lacks_the_padding(backed_up):
    primary, member = backed_up, backed_up.replica()
    segment = primary.archive_wal()
    primary.commit("b")
    member.catch_up_with(primary)
    primary.stop("immediate")
    # As when the stream breaks off after the switch's record, and a checkpoint then finds the segment with no mark.
    with member.path(f"{DATA}/pg_wal/{segment}").open("r+b") as copy:
        copy.seek(-8, os.SEEK_END)
        copy.write(b"recycled")
    mark = member.path(f"{DATA}/pg_wal/archive_status/{segment}.done")
    mark.rename(mark.with_suffix(".ready"))
    member.promote()
    member.commit("c")
    member.switch_wal()
    until(lambda: not member.unarchived() or "different checksum" in member.log())
    assert member.unarchived() == []
    assert member.restored_rows() == "a b c"


def test_wal_waits_for_a_repository_that_is_not_set_up_yet(new_cluster):
    repository = in_directory()
    primary = new_cluster(repository).instance()
    primary.initdb()
    segment = primary.start().switch_wal()
    until(lambda: primary.sql("SELECT failed_count FROM pg_stat_archiver"))
    assert primary.survey()["problem"]["cause"] == "NotClaimed"
    assert files_in(repository) == {}
    assert "problem" not in primary.survey(mode="claim")
    until(lambda: has(repository, segment))


def test_wal_is_kept_while_the_pod_has_no_remotes_yet(primary):
    primary.path("/etc/howdah/remotes/remotes.json").unlink()
    segment = primary.switch_wal()
    assert primary.attempt("howdah-pgbackrest", "push", segment).returncode == 1


def test_with_keep_no_wal_is_given_up_however_full_the_disk(new_cluster):
    keeping, skipping = in_directory("keeping", whenBehind="keep"), in_directory("skipping")
    primary = new_cluster(keeping, skipping, parameters=SMALL_WAL).primary(volume="180M")
    primary.archive_wal()
    break_down(keeping)
    break_down(skipping)
    segments = primary.fill_segments(2)
    until(lambda: primary.sql("SELECT failed_count > 1 FROM pg_stat_archiver"))
    segments += primary.fill_segments(4)
    found = primary.survey("keeping")
    assert (found["backlog"]["segments"], found["backlog"]["roomBytes"], found["dropped"]) == (6, 0, 0)
    assert found["backlog"]["bytesPerSecond"] > 0
    # Its WAL is on the disk anyway.
    assert primary.survey("skipping")["dropped"] == 0
    mend(skipping, primary)
    until(lambda: has(skipping, segments[-1]))
    mend(keeping, primary)
    until(lambda: not primary.unarchived())
    assert all(has(repository, each) for each in segments for repository in (keeping, skipping))


def test_a_hole_behind_segments_that_arrived_early_is_filled_by_the_successor(backed_up):
    primary, replica, repository = backed_up, backed_up.replica(), backed_up.cluster.repository
    replica.stop()
    replica.follow(primary, wal_keep_size="1GB")
    primary.archive_wal()
    progress = (directory_of(repository) / "howdah.progress").read_bytes()
    primary.commit("late")
    late = primary.archive_wal()
    primary.commit("early")
    primary.archive_wal()
    replica.catch_up_with(primary)
    primary.close()
    segment_in(repository, late).unlink()
    assert failure(replica.cluster.instance().restore()).startswith("ArchiveGap")
    # As if the primary had died in the middle of a batch.
    (directory_of(repository) / "howdah.progress").write_bytes(progress)

    copy = replica.cluster.instance()
    [warning] = succeeded(copy.restore())["result"]["warnings"]
    assert (copy.open().rows(), "sent ahead of one that had not arrived" in warning) == ("a", True)
    replica.promote()
    replica.archive_wal()
    assert replica.restored_rows() == "a late early"


def test_at_the_last_stop_a_repository_that_is_down_costs_no_other_its_wal(new_cluster):
    far, near = in_directory("far"), in_directory("near")
    primary = new_cluster(far, near).primary()
    primary.archive_wal()
    break_down(far)
    primary.fill_segments(3)
    primary.commit("last")
    last = primary.sql("SELECT pg_walfile_name(pg_current_wal_lsn())")
    primary.run("touch", "/run/howdah/last-stop")
    primary.stop()
    primary.close()
    assert has(near, last)
    directory_of(far).chmod(0o755)
