import re
from types import SimpleNamespace

import pytest

from support.instance import DATA, failure, succeeded
from support.repository import copy_of, directory_of, files_in, in_directory, segment_in
from support.waiting import until

# An index that no longer agrees with its table, as after a change of collation.
BAD_INDEX = """
CREATE FUNCTION key(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END';
CREATE INDEX ON rows (key(n));
CREATE OR REPLACE FUNCTION key(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN -n; END'
"""


@pytest.fixture(scope="module")
def source(new_shared_cluster):
    primary = new_shared_cluster(in_directory()).primary()
    primary.back_up()
    segments = []
    for name in "abc":
        primary.commit(name)
        segments.append(primary.archive_wal())
    primary.stop("immediate")
    return SimpleNamespace(repository=primary.cluster.repository, segments=segments)


@pytest.fixture
def repository(source):
    """A copy, which the test may damage."""
    return copy_of(source.repository)


@pytest.fixture
def scratch(repository, new_cluster):
    return new_cluster(repository).instance()


def test_a_drill_checks_the_data_and_writes_nothing(scratch, repository):
    before = files_in(repository)
    state = succeeded(scratch.drill(query="SELECT count(*) = 3 FROM rows"))
    assert re.match(r"Restored the backup \S+ .*up to the commit at .*the query passed", state["message"])
    assert files_in(repository) == before
    assert not scratch.path(DATA).exists()


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"query": "SELECT count(*) = 4 FROM rows"}, "postgres, the query answered false"),
        ({"query": "SELECT max(n) > 0 FROM rows WHERE false"}, "postgres, the query answered null"),
        (
            {"query": "TABLE rows", "database": "template1"},
            'template1, the query failed: relation "rows" does not exist',
        ),
    ],
)
def test_a_drill_fails_on_its_query(scratch, asked, said):
    assert failure(scratch.drill(**asked)) == f"QueryFailed: In the database {said}"


def test_missing_wal_fails_and_names_a_target_that_works(scratch, repository, source):
    segment_in(repository, source.segments[1]).unlink()
    said = failure(scratch.drill())
    assert said.startswith(f"ArchiveGap: The WAL after {source.segments[0]} is missing or damaged")
    succeeded(scratch.restore(target={"lsn": said.rpartition("lsn: ")[2]}))
    assert scratch.open().rows() == ""


def test_the_loss_of_the_last_segments_is_not_taken_for_the_end_of_the_archive(scratch, repository, source):
    segment_in(repository, source.segments[2]).unlink()
    assert failure(scratch.restore()).startswith(f"ArchiveGap: The WAL after {source.segments[1]} is missing")


def test_damaged_wal_is_not_taken_for_the_end_of_the_archive(scratch, repository, source):
    segment_in(repository, source.segments[2]).write_bytes(b"garbage")
    assert re.match("RepositoryError|ArchiveGap", failure(scratch.restore()))
    assert not scratch.path(DATA).exists()


def test_a_damaged_backup_fails(scratch, repository):
    bundle = max(directory_of(repository).glob("backup/db/*F/bundle/*"), key=lambda file: file.stat().st_size)
    with bundle.open("r+b") as file:
        file.seek(2000)
        file.write(b"\7" * 7000)
    assert failure(scratch.drill({"target": {"endOfBackup": True}})).startswith("RepositoryError: Repository ")


def test_a_corrupt_index_fails(primary):
    primary.commit("a")
    primary.sql(BAD_INDEX)
    primary.back_up()
    assert re.match("Corrupt: .*pg_amcheck found damage", failure(primary.cluster.instance().drill()))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT pg_read_file('/etc/howdah/remotes/remotes.json') IS NOT NULL",
        "SELECT pg_read_binary_file('/proc/self/environ') IS NOT NULL",
        "COPY (SELECT) TO PROGRAM 'true'",
        "RESET SESSION AUTHORIZATION; SET ROLE postgres",
    ],
)
def test_case_39_the_query_cannot_reach_the_credentials(scratch, query):
    assert re.match("QueryFailed: .*permission denied", failure(scratch.drill(query=query)))


def test_case_39_the_query_cannot_call_a_guarded_function_that_runs_as_a_superuser(primary):
    primary.sql("""CREATE FUNCTION slurp(text) RETURNS text SECURITY DEFINER LANGUAGE sql AS 'SELECT pg_read_file($1)';
        REVOKE ALL ON FUNCTION slurp FROM public""")
    primary.back_up()
    said = failure(primary.cluster.instance().drill(query="SELECT slurp('PG_VERSION')"))
    assert "permission denied for function slurp" in said


def test_case_54_a_check_that_could_not_run_is_no_damage(primary):
    # amcheck cannot be installed beside a function that has the name of one of its own.
    primary.sql("CREATE FUNCTION pg_catalog.bt_index_check(regclass) RETURNS void LANGUAGE sql AS ''")
    primary.back_up()
    said = failure(primary.cluster.instance().drill())
    assert re.match("CheckFailed: .*could not run, so the backup is unchecked.*bt_index_check", said, re.S)


def test_a_check_that_says_nothing_shows_how_much_it_has_read_and_written(scratch):
    query = (
        "CREATE TEMPORARY TABLE big AS SELECT repeat('x', 1000) FROM generate_series(1, 40000); SELECT pg_sleep(600)"
    )
    restore = scratch.cluster.operator("restoreSpec", {})
    request = scratch.cluster.operator("request", {"type": "Drill", "restore": restore, "query": query})
    task = scratch.start_task(request, constants={"progress.EVERY_SECONDS": 0.2})
    until(lambda: re.match(r"Running the query, with \d+ MiB", scratch.call("howdah-task", "show", task)["message"]))


def test_a_query_runs_in_the_only_database_that_applications_have(primary):
    primary.sql("CREATE DATABASE shop")
    primary.sql("CREATE TABLE orders ()", database="shop")
    primary.back_up()
    succeeded(primary.cluster.instance().drill(query="TABLE orders"))
