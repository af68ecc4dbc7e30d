"""A rewind that fails or is killed, under the real Patroni."""

import pytest

from support.instance import DATA
from support.patroni import Etcd, commit_without_standby, fail_over, on_hosts, primary_and_standby
from support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def diverged(new_cluster):
    """A former primary that is down, and the successor that has gone on without it."""
    etcd = new_cluster(**on_hosts()).instance(Etcd).start()
    one, two = primary_and_standby(etcd, volume="200M")
    commit_without_standby(one, "COMMENT ON DATABASE postgres IS 'lost'")
    fail_over(etcd, one, two)
    return one, two


def volume_of(member):
    return until(lambda: member.call("howdah-probe", "--volume").get("volume"))["holds"]


def test_data_whose_rewind_ran_out_of_room_is_unreadable(diverged):
    one, two = diverged
    two.sql("CREATE TABLE big WITH (fillfactor = 10) AS SELECT repeat('x', 500) FROM generate_series(1, 25000)")
    two.sql("CHECKPOINT")
    one.boot()
    until(lambda: "a rewind ended half way" in one.log())
    assert volume_of(one) == "unreadable"
    assert "starting PostgreSQL" not in one.log().partition("running pg_rewind")[2]
    # The archiver needs it for the WAL that is left.
    assert one.attempt("pg_controldata", DATA).returncode == 0


def test_data_whose_rewind_was_killed_is_unreadable_at_the_next_start(diverged):
    one, two = diverged
    two.sql("CREATE TABLE later AS SELECT 1")
    # pg_rewind waits for good when it opens this, after it has begun on the files of template1.
    one.run("mkfifo", f"{DATA}/{two.sql("SELECT pg_relation_filepath('later')")}")
    earlier = one.path(f"{DATA}/base/1/pg_filenode.map")
    written = earlier.stat().st_mtime_ns
    one.boot()
    until(lambda: earlier.stat().st_mtime_ns != written)
    one.crash()
    one.boot()
    until(lambda: "a rewind ended half way" in one.log())
    assert volume_of(one) == "unreadable"


def test_data_that_a_failed_rewind_has_not_touched_stays_readable(diverged):
    one, _ = diverged
    # pg_rewind stops at a directory that it cannot read.
    one.run("mkdir", "--mode=0", f"{DATA}/locked")
    one.boot()
    until(lambda: "Failed to rewind" in one.log())
    assert "half way" not in one.log()
    assert volume_of(one) == "data"
