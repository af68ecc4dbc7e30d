"""A restore is cut short, and goes on."""

import os
import re
from types import SimpleNamespace

import pytest

from support.instance import failure, succeeded
from support.repository import copy_of, directory_of, in_directory, segment_in
from support.waiting import until

pytestmark = pytest.mark.slow

UNFINISHED = "/data/unfinished"
ROWS = " ".join(map(str, range(8)))


@pytest.fixture(scope="module")
def past(new_shared_cluster):
    primary = new_shared_cluster(in_directory()).primary()
    backup, segments = primary.back_up(), []
    for row in ROWS.split():
        primary.commit(row)
        primary.sql("CHECKPOINT")
        segments.append(primary.switch_wal())
    primary.archive_wal()
    primary.close()
    return SimpleNamespace(repository=primary.cluster.repository, backup=backup, segments=segments)


def make_hang(file):
    """Reading it then waits, until the function that this gives puts it back."""
    stored = file.read_bytes()
    file.unlink()
    os.mkfifo(file)
    return lambda: (file.unlink(), file.write_bytes(stored))


def kill(instance, task):
    instance.signal(instance.call("howdah-task", "show", task)["pid"], "KILL")
    until(lambda: instance.call("howdah-task", "show", task)["phase"] != "running")


def test_a_replay_fetches_ahead_tells_its_progress_and_goes_on_without_the_backup(past, new_cluster):
    repository = copy_of(past.repository)
    put_back = make_hang(segment_in(repository, past.segments[4]))
    copy = new_cluster().instance()
    request = copy.restore_request(repository=repository)
    task = copy.start_task(request)
    until(lambda: copy.path(f"/data/prefetched/archive/db/in/{past.segments[5]}").exists())
    said = rf"Replaying WAL: at {past.segments[3]} of \w+, \d\d\.\d%"
    until(lambda: re.match(said, copy.call("howdah-task", "show", task)["message"]))
    kill(copy, task)
    assert copy.call("howdah-task", "show", task) == {"phase": "absent"}

    put_back()
    for bundle in directory_of(repository).glob("backup/db/*F/bundle/*"):
        bundle.unlink()
    copy.call("howdah-task", "start", task, stdin=request)
    succeeded(copy.await_task(task))
    assert copy.open().rows() == ROWS
    assert sorted(each.name for each in copy.path("/data").iterdir()) == ["origin.json", "pgdata"]


def test_a_copy_keeps_the_files_that_it_has_and_mends_those_that_are_damaged(past, new_cluster):
    repository = copy_of(past.repository)
    put_back = make_hang(max(directory_of(repository).glob("backup/db/*F/bundle/*")))
    copy = new_cluster().instance()
    request = copy.restore_request(repository=repository)
    task = copy.start_task(request)
    until(lambda: "%" in copy.call("howdah-task", "show", task)["message"])
    kill(copy, task)
    files = [
        file for file in copy.path(UNFINISHED).glob("base/*/*[0-9]") if file.stat().st_mtime < past.backup["finished"]
    ]
    *kept, damaged = [file for file in files if file.stat().st_size]
    before = {file.relative_to(copy.path(UNFINISHED)): file.stat().st_ino for file in kept}
    damaged.write_bytes(b"rot" + damaged.read_bytes()[3:])

    put_back()
    succeeded(copy.run_task(request))
    assert kept and before == {name: copy.path(f"/data/pgdata/{name}").stat().st_ino for name in before}
    assert not copy.path(f"/data/pgdata/{damaged.relative_to(copy.path(UNFINISHED))}").read_bytes().startswith(b"rot")
    assert copy.open().rows() == ROWS


def test_one_that_is_killed_again_and_again_fails(past, new_cluster):
    repository = copy_of(past.repository)
    make_hang(directory_of(repository) / "backup/db/backup.info")
    copy = new_cluster().instance()
    for _ in range(2):
        request = copy.restore_request(repository=repository)
        copy.call("howdah-task", "start", "t", stdin=request, constants={"task.RESUMPTIONS": 1})
        kill(copy, "t")
    assert failure(copy.call("howdah-task", "show", "t")).startswith("Interrupted")
