"""A restore in place holds while the old data still serves, and proceeds once that has stopped."""

import re

import pytest

from support.instance import DATA, failure, succeeded
from support.waiting import next_second


@pytest.fixture
def primary(backed_up):
    return backed_up


def begin(primary, segment=None, constants=None, **restore):
    """Gives the new volume's instance, and the ID of its task."""
    new = primary.cluster.instance()
    request = new.restore_request(in_place=True, **restore) | {"awaitSegment": segment or primary.switch_wal()}
    return new, new.start_task(request, constants=constants)


def stop(primary, mode="fast"):
    """What the operator then knows of the old data."""
    lsn = int(primary.sql("SELECT pg_current_wal_lsn() - '0/0'"))
    timeline = primary.sql("SELECT timeline_id FROM pg_control_checkpoint()")
    primary.stop(mode)
    return {"timeline": timeline, "lsn": lsn, "wasServing": True}


def restore_in_place(primary, **restore):
    """Gives the new primary, and the task's result."""
    new, task = begin(primary, **restore)
    assert new.await_task(task)["phase"] == "holding"
    state = succeeded(new.proceed(task, **stop(primary)))
    primary.close()
    return new.start(), state["result"]


def test_with_no_target_it_keeps_what_is_committed_while_it_holds(primary):
    new, task = begin(primary)
    assert new.await_task(task)["phase"] == "holding"
    assert not new.path(DATA).exists()
    primary.commit("meanwhile")
    # Patroni has taken the old data to timelines that never reached the archive.
    succeeded(new.proceed(task, **stop(primary) | {"timeline": 4}))
    assert new.start().rows() == "a meanwhile"
    assert new.archive_wal().startswith("00000005")


def test_a_timeline_that_a_restore_left_behind_can_be_gone_back_to(primary):
    primary.sql("SELECT pg_create_restore_point('early')")
    primary.commit("b")
    primary.sql("SELECT pg_create_restore_point('late')")
    next_second()
    time = primary.now()
    primary.commit("beyond")
    next_second()

    primary, _ = restore_in_place(primary, target={"name": "early"})
    assert primary.rows() == "a"
    primary.commit("astray")
    primary, result = restore_in_place(primary, target={"time": time})
    assert primary.rows() == "a"
    assert result["warnings"][0].endswith("give timeline: 1")
    primary, _ = restore_in_place(primary, target={"name": "late", "timeline": 1})
    primary.commit("c")
    primary, result = restore_in_place(primary, backup="oldest")
    assert (primary.rows(), result["warnings"]) == ("a b c", [])


def test_a_target_that_is_not_there_fails_before_anything_has_to_stop(primary):
    new, task = begin(primary, target={"name": "never"})
    assert failure(new.await_task(task)).startswith("TargetUnreachable: The target was not found")


def test_with_no_target_it_fails_rather_than_lose_commits_that_were_not_archived(primary):
    primary.archive_wal()
    primary.write("/etc/howdah/remotes", {"remotes.json": "{}"})
    before, task = begin(primary, constants={"restore.ARCHIVER_SECONDS": 0.5})
    assert failure(before.await_task(task)).startswith("NotArchived: The latest commits did not reach the archive")
    primary.cluster.use(primary.cluster.repository)

    segment = primary.archive_wal()
    (served, first), (was_down, second) = begin(primary, segment), begin(primary, segment)
    assert served.await_task(first)["phase"] == was_down.await_task(second)["phase"] == "holding"
    primary.sql("INSERT INTO rows (name) SELECT 'unarchived' FROM generate_series(1, 100)")
    stopped = stop(primary, "immediate")
    assert failure(served.proceed(first, **stopped)).startswith("NotArchived: The commits before the instances stopped")
    assert not served.path(DATA).exists()
    # With the old data down already, what the archive has is better than nothing.
    [warning] = succeeded(was_down.proceed(second, **stopped | {"wasServing": False}))["result"]["warnings"]
    assert re.search("last commits may be missing", warning)
    assert was_down.open().rows() == "a"


def test_a_dump_brings_other_data_which_the_same_repository_then_takes(primary):
    dump = primary.back_up("logical")
    primary.commit("later")
    system = primary.sql("SELECT system_identifier::text FROM pg_control_system()")
    primary, result = restore_in_place(primary, backup=dump["id"])
    assert result["systemID"] != system
    assert "problem" not in primary.survey(mode="claim")
    primary.back_up()
    assert [each.get("archive", "")[-2:] for each in primary.backups()] == ["-1", "", "-2"]
    succeeded(primary.cluster.instance().drill(query="SELECT string_agg(name, ' ') = 'a' FROM rows"))
