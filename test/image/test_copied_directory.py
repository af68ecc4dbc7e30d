"""A data directory that the operator copies from a host, piece by piece."""

import io
import re
import tarfile

import pytest

from support.instance import DATA, succeeded

OLD_COLLATION = "UPDATE pg_database SET datcollversion = '2.17' WHERE datname = 'sorted'"


@pytest.fixture
def copy(new_cluster):
    return new_cluster(name="copy").instance()


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def incoming(copy):
    return {file.name: file.read_bytes() for file in copy.path("/data/incoming").iterdir()}


def test_pieces_count_once_and_in_order_and_another_listing_starts_anew(copy):
    assert copy.call("howdah-receive", "one") == 0
    assert copy.call("howdah-receive", "one", 0, stdin=tar_of({"small": b"s"})) == 1
    assert copy.call("howdah-receive", "one", 1, "large", 0, stdin=b"abc") == 2
    assert copy.call("howdah-receive", "one", 1, "large", 0, stdin=b"again") == 2
    assert copy.call("howdah-receive", "one", 3, "large", 6, stdin=b"early") == 2
    assert copy.call("howdah-receive", "one", 2, "large", 3, stdin=b"def") == 3
    assert incoming(copy) == {"small": b"s", "large": b"abcdef"}
    assert copy.call("howdah-receive", "two") == 0
    assert incoming(copy) == {}


def test_a_path_outside_the_directory_is_refused(copy):
    assert copy.attempt("howdah-receive", "one", 0, stdin=tar_of({"../outside": b"x"})).returncode != 0
    assert copy.attempt("howdah-receive", "one", 0, "../outside", 0, stdin=b"x").returncode != 0
    assert not copy.path("/data/outside").exists()
    assert copy.call("howdah-receive", "one") == 0


def test_a_full_volume_is_named(new_cluster):
    done = new_cluster().instance(volume="1M").attempt("howdah-receive", "one", 0, "large", 0, stdin=b"x" * 2**21)
    assert done.stderr == b"the volume cannot take the data: No space left on device\n"


def test_the_copy_gets_checksums_and_the_roles_it_lacks_and_a_warning_of_collations(copy, new_cluster):
    old = new_cluster(name="old").instance()
    old.run("initdb", "--username=admin", "--no-sync", "--auth=trust")
    old.run("pg_ctl", "start", "--log=/tmp/log", "--options=-c unix_socket_directories=/run/howdah")
    statements = [
        "CREATE TABLE rows AS SELECT 1 AS n, 'moved' AS name",
        "CREATE DATABASE sorted TEMPLATE template0 LOCALE 'en_US.UTF-8'",
        OLD_COLLATION,
        "SELECT pg_create_physical_replication_slot('theirs')",
        "ALTER SYSTEM SET work_mem = '77MB'",
    ]
    old.run("psql", "--username=admin", "postgres", *(f"--command={each}" for each in statements))
    old.run("pg_ctl", "stop")

    files = old.attempt("tar", "--create", f"--directory={DATA}", ".").stdout
    assert copy.call("howdah-receive", "listing", 0, stdin=files) == 1
    state = succeeded(copy.run_task(copy.fill_request({"copied": "old:/srv/pgdata"})))
    assert state["message"] == "Copied old:/srv/pgdata"
    [warning] = state["result"]["warnings"]
    assert re.match("The database sorted was sorted by collation version 2.17.*REINDEX", warning)
    assert copy.open().rows() == "moved"
    assert (copy.sql("SHOW data_checksums"), copy.sql("SHOW work_mem")) == ("on", "4MB")
    assert copy.sql("SELECT count(*) FROM pg_replication_slots") == 0
    assert copy.replica().rows() == "moved"
