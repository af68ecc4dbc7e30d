"""Restores into a new cluster, all from one history."""

import re
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from support.instance import DATA, failure, succeeded
from support.repository import files_in, in_directory
from support.waiting import next_second

POINT = "it's a \\ point"
EVERYTHING = "full diff incr time xid last"


@pytest.fixture(scope="module")
def history(new_shared_cluster):
    repository = in_directory(encryptionSecret="backup-key")
    primary = new_shared_cluster(repository).primary()
    past = SimpleNamespace(repository=repository)
    primary.commit("full")
    past.full = primary.back_up()
    primary.sql("SELECT pg_create_restore_point(%s)", POINT)
    primary.commit("diff")
    past.differential = primary.back_up("differential")
    primary.commit("incr")
    past.incremental = primary.back_up("incremental")
    primary.commit("time")
    next_second()
    past.second = datetime.now(UTC).replace(microsecond=0)
    past.xid = primary.commit("xid")
    past.lsn = primary.sql("SELECT pg_current_wal_lsn()")
    primary.commit("last")
    past.quiet = primary.now()
    time.sleep(0.05)
    primary.archive_wal()
    past.system = primary.sql("SELECT system_identifier::text FROM pg_control_system()")
    primary.stop("immediate")
    past.files = files_in(repository)
    return past


@pytest.fixture
def copy(history, new_cluster):
    yield new_cluster(name="copy").instance()
    assert files_in(history.repository) == history.files


def end_of(backup):
    return {"backup": backup["id"], "target": {"endOfBackup": True}}


CASES = {
    "the end of a full backup": (lambda past: end_of(past.full), "full"),
    "the end of a differential backup": (lambda past: end_of(past.differential), "full diff"),
    "the end of an incremental backup": (lambda past: end_of(past.incremental), "full diff incr"),
    "the end of the archive": (lambda past: {"backup": "oldest"}, EVERYTHING),
    "a name before the newest backup": (lambda past: {"target": {"name": POINT}}, "full"),
    "a transaction": (lambda past: {"target": {"xid": int(past.xid)}}, "full diff incr time xid"),
    "just before a transaction": (
        lambda past: {"target": {"xid": past.xid, "exclusive": True, "timeline": "current"}},
        "full diff incr time",
    ),
    "an LSN": (lambda past: {"target": {"lsn": past.lsn}}, "full diff incr time xid"),
    "a time in UTC": (lambda past: {"target": {"time": f"{past.second:%Y-%m-%dT%H:%M:%S}Z"}}, "full diff incr time"),
    "a time in another zone": (
        lambda past: {"target": {"time": f"{past.second + timedelta(hours=5.5):%Y-%m-%d %H:%M:%S}.000001+05:30"}},
        "full diff incr time",
    ),
    "a whole second in a zone to the east": (
        lambda past: {"target": {"time": f"{past.second + timedelta(hours=5.5):%Y-%m-%dT%H:%M:%S}+05:30"}},
        "full diff incr time",
    ),
    "a whole second in a zone to the west": (
        lambda past: {"target": {"time": f"{past.second - timedelta(hours=1):%Y-%m-%d %H:%M:%S}-01"}},
        "full diff incr time",
    ),
    "a time after the last commit": (lambda past: {"target": {"time": past.quiet}}, EVERYTHING),
}


@pytest.mark.parametrize("case", CASES)
def test_a_restore_gives_the_rows_committed_up_to(history, copy, case):
    restore, rows = CASES[case]
    state = succeeded(copy.restore(repository=history.repository, **restore(history)))
    assert state["result"]["systemID"] == history.system
    assert copy.open().rows() == rows
    assert copy.sql("SELECT timeline_id FROM pg_control_checkpoint()") == 2


@pytest.mark.parametrize(
    ("restore", "said"),
    [
        ({"backup": "20200101-000000F"}, "NoBackup: .*has no backup 20200101-000000F. The newest are"),
        ({"target": {"time": "2020-01-01T00:00:00Z"}}, "TargetUnreachable: .*before the end of the backup"),
        ({"target": {"lsn": "0/1"}}, "TargetUnreachable: .*before the end of the backup"),
        ({"target": {"time": "2099-01-01T00:00:00Z"}}, "TargetUnreachable: .*not found.*The archive ends at"),
        ({"target": {"timeline": 7}}, "TargetUnreachable: No backup leads to timeline 7"),
    ],
)
def test_what_cannot_be_reached_is_named_and_leaves_no_data(history, copy, restore, said):
    assert re.match(said, failure(copy.restore(repository=history.repository, **restore)))
    assert not copy.path(DATA).exists()


@pytest.mark.parametrize("secret", [{"encryptionSecret": "other"}, {}])
def test_a_repository_that_cannot_be_decrypted_is_not_taken_for_empty(history, copy, secret):
    copy.cluster.secrets["other"] = {"passphrase": "another"}
    repository = {"s3": history.repository["s3"], **secret}
    assert failure(copy.restore(repository=repository, ifEmpty="initialize")).startswith("WrongPassphrase")
    assert not copy.path(DATA).exists()


def test_an_empty_repository_fails_unless_it_may_initialize(copy):
    assert "holds no backup" in failure(copy.restore(repository=in_directory()))
    state = succeeded(copy.restore(repository=in_directory(), ifEmpty="initialize"))
    assert state["message"].startswith("Made a new database")
    assert copy.open().sql("SELECT rolreplication FROM pg_roles WHERE rolname = 'howdah_replication'")


def test_a_restore_goes_on_after_a_failure_and_is_not_done_twice(history, copy):
    failure(copy.restore(repository=history.repository, backup=history.incremental["id"], target={"name": "never"}))
    first = succeeded(copy.restore(repository=history.repository, ifEmpty="initialize"))
    again = succeeded(copy.restore(repository=history.repository, **end_of(history.full)))
    assert (again["message"], again["result"]) == (first["message"], first["result"])
    assert copy.open().rows() == EVERYTHING


def test_a_volume_with_data_is_left_alone(history, copy):
    copy.write(DATA, {"PG_VERSION": "17\n"})
    assert failure(copy.restore(repository=history.repository)).startswith("NotEmpty")
    assert [file.name for file in copy.path(DATA).iterdir()] == ["PG_VERSION"]


def test_a_volume_that_is_too_small_is_named(history, new_cluster):
    copy = new_cluster().instance(volume="10M")
    assert re.match("DataDoesNotFit: .*raise storage.size", failure(copy.restore(repository=history.repository)))


def test_a_backup_of_another_major_version_is_refused(history, copy):
    copy.environment["PG_MAJOR"] = "99"
    assert re.match("WrongVersion: .*spec.version is 99", failure(copy.restore(repository=history.repository)))
