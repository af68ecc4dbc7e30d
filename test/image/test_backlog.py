"""The repository answers, but takes no WAL until the test lets it."""

import json
import os
import time

import pytest

from support.instance import DATA, failure, succeeded
from support.repository import Link, in_s3
from support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def link():
    link = Link()
    yield link
    link.takes_uploads.set()


@pytest.fixture
def primary(new_cluster, link):
    primary = new_cluster(in_s3(s3={"endpoint": link.endpoint}), jobs=3).primary()
    primary.archive_wal()
    return primary


def archived_to(instance):
    return instance.survey()["contents"]["progress"]["wal"]


def test_segments_go_at_once_are_acknowledged_only_when_stored_and_hold_up_no_shutdown(primary, link):
    primary.write("/etc/howdah/remotes", {"remotes.json": "{}"})
    segments = primary.fill_segments(5)
    link.takes_uploads.clear()
    primary.cluster.use(primary.cluster.repository)
    found = primary.survey()
    until(lambda: link.held_uploads == 3)
    assert "problem" not in found
    assert (found["backlog"]["segments"], found["backlog"]["bytes"]) == (5, 5 * 2**24)
    os.utime(primary.path(f"{DATA}/pg_wal/{segments[0]}"), (0, time.time() - 301))
    assert primary.survey()["problem"]["cause"] == "ArchiveBehind"

    primary.stop()
    assert primary.unarchived()[:5] == segments
    primary.start()
    link.takes_uploads.set()
    assert primary.archive_wal() == archived_to(primary)
    assert primary.survey()["contents"]["gaps"] == []


def test_the_last_stop_waits_for_the_backlog(primary, link):
    link.takes_uploads.clear()
    segments = primary.fill_segments(4)
    primary.run("touch", "/run/howdah/last-stop")
    primary.run("pg_ctl", "stop", "--no-wait")
    until(lambda: "shut down" in primary.run("pg_controldata"))
    link.takes_uploads.set()
    until(lambda: not primary.path(f"{DATA}/postmaster.pid").exists())
    assert primary.unarchived() == []
    assert archived_to(primary) >= segments[-1]


def test_the_last_stop_tries_a_repository_again_that_has_just_failed(primary):
    remotes = primary.cluster.remotes()["remotes.json"]
    refused = json.loads(remotes)
    refused["repositories"][0]["options"]["repo1-s3-key-secret"] = "wrong"
    primary.write("/etc/howdah/remotes", {"remotes.json": json.dumps(refused)})
    primary.fill_segments(3)
    until(lambda: primary.sql("SELECT failed_count FROM pg_stat_archiver"))
    primary.run("touch", "/run/howdah/last-stop")
    primary.run("pg_ctl", "stop", "--no-wait")
    until(lambda: "shut down" in primary.run("pg_controldata"))
    primary.write("/etc/howdah/remotes", {"remotes.json": remotes})
    until(lambda: not primary.path(f"{DATA}/postmaster.pid").exists())
    assert primary.unarchived() == []


def waiting_backup(primary, link):
    link.takes_uploads.clear()
    primary.fill_segments(2)
    task = primary.start_task(primary.backup_request(), constants={"physical_backup.CHECK_SECONDS": 0})
    until(lambda: primary.call("howdah-task", "show", task)["message"].startswith("Waiting for the archive, which is"))
    return task


def test_a_backup_waits_for_the_backlog_and_says_so_but_not_for_a_primary_that_has_stopped(primary, link):
    task = waiting_backup(primary, link)
    link.takes_uploads.set()
    succeeded(primary.await_task(task))

    task = waiting_backup(primary, link)
    primary.stop()
    assert failure(primary.await_task(task)).startswith("Interrupted")


def test_a_survey_that_takes_too_long_is_brought_by_a_later_one(primary):
    assert primary.survey(constants={"survey.ANSWER_SECONDS": 0.01}) == {"isUnfinished": True, "dropped": 0}
    found = primary.survey()
    assert found["ageSeconds"] > 0 and found["contents"]["timelines"] == [1]
    assert "ageSeconds" not in primary.survey()
