"""Data that comes from a stored dump, or from a running server."""

import re

import psycopg2
import pytest

from support.instance import DATA, failure, succeeded
from support.repository import directory_of, in_directory

ODD = "a=b 'c"


@pytest.fixture(scope="module")
def source(new_shared_cluster):
    source = new_shared_cluster(in_directory(encryptionSecret="backup-key")).primary()
    source.commit("née")
    source.sql("""CREATE ROLE "odd ""one" LOGIN PASSWORD 'old secret'; ALTER ROLE postgres PASSWORD 'p@ssw0rd'""")
    source.sql(f'''CREATE DATABASE "{ODD}" OWNER "odd ""one"''')
    source.sql('SET ROLE "odd ""one"; CREATE TABLE own AS SELECT 7 AS n', database=ODD)
    return source


@pytest.fixture(scope="module")
def dump(source):
    return source.back_up("logical")


@pytest.fixture
def copy(new_cluster):
    return new_cluster(name="copy").instance()


def login_to(source, **more):
    return {"host": "localhost", "port": str(source.port), "username": "postgres", "password": "p@ssw0rd", **more}


def import_live(copy, secret, **more):
    copy.cluster.secrets["old"] = secret
    return copy.run_task(copy.fill_request({"import": {"connectionSecret": "old", **more}}))


def log_in(instance, user, password, database):
    psycopg2.connect(host="127.0.0.1", port=instance.port, user=user, password=password, dbname=database).close()


def assert_has_everything(copy):
    assert copy.open().rows() == "née"
    assert copy.sql("SELECT n FROM own", database=ODD) == 7
    assert copy.sql("SELECT datdba::regrole::text FROM pg_database WHERE datname = %s", ODD) == '"odd ""one"'
    log_in(copy, 'odd "one', "old secret", ODD)
    with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
        log_in(copy, "postgres", "p@ssw0rd", "postgres")


def test_a_stored_dump_brings_databases_and_roles_but_not_the_password_of_postgres(source, dump, copy):
    repository = copy.cluster.operator("restoreSpec", {"repository": source.cluster.repository})["repository"]
    state = succeeded(copy.run_task(copy.fill_request({"import": {"repository": repository}})))
    assert state["result"]["backup"] == dump
    assert_has_everything(copy)


def test_a_stored_dump_takes_no_target(source, dump, copy):
    state = copy.restore(repository=source.cluster.repository, backup=dump["id"], target={"name": "point"})
    assert "takes no target" in failure(state)


def test_a_running_server_gives_the_same(source, copy):
    succeeded(import_live(copy, login_to(source, **{"ca.crt": source.cluster.certificates["ca.crt"]})))
    assert_has_everything(copy)


def test_a_user_who_is_no_superuser_gets_the_named_databases_and_a_warning(source, copy):
    uri = f"postgresql://odd%20%22one:old%20secret@localhost:{source.port}/postgres"
    state = succeeded(import_live(copy, {"uri": uri}, databases=[ODD]))
    assert "without their passwords" in state["result"]["warnings"][0]
    assert copy.open().sql("SELECT n FROM own", database=ODD) == 7
    assert copy.sql("SELECT to_regclass('rows')") is None


def test_what_is_wrong_is_named_without_the_password(source, copy):
    unescaped = {"uri": f"postgresql://postgres:p@ssw0rd@localhost:{source.port}/postgres"}
    other_ca = {"ca.crt": copy.cluster.certificates["ca.crt"]}
    cases = [
        (login_to(source, password="wr0ng"), {}, "SourceRefuses: .*password authentication failed"),
        (login_to(source, **other_ca), {}, "SourceRefuses: .*certificate verify failed"),
        (unescaped, {}, "BadSecret: .*percent-encode the password"),
        ({"uri": "p@ssw0rd"}, {}, "BadSecret: .*not a PostgreSQL connection string"),
        (login_to(source), {"databases": ["absent"]}, "NoSuchDatabase: There is no database absent"),
    ]
    for secret, more, expected in cases:
        said = failure(import_live(copy, secret, **more))
        assert re.match(expected, said)
        assert not re.search("ssw0rd|wr0ng", said)
    assert not copy.path(DATA).exists()


def test_a_database_that_cannot_be_read_fails_the_import(source, copy):
    login = login_to(source, username='odd "one', password="old secret")
    assert re.match("DumpFailed: .*permission denied", failure(import_live(copy, login, databases=["postgres"])))
    assert not copy.path(DATA).exists()


def test_a_dump_that_is_cut_off_is_neither_listed_nor_loaded(primary):
    primary.commit("a")
    folder = directory_of(primary.cluster.repository) / "howdah.logical"
    whole = primary.back_up("logical")
    (folder / "20200101-000000L").mkdir()
    (folder / "20200101-000000L/roles").touch()
    assert primary.backups() == [whole]
    later = primary.back_up("logical")
    assert sorted(each.name for each in folder.iterdir()) == [whole["id"], later["id"]]

    file = folder / whole["id"] / f"{whole['databases'].index('postgres')}.dump"
    file.write_bytes(file.read_bytes()[:-40])
    assert failure(primary.cluster.instance().restore(backup=whole["id"])).startswith("LoadFailed")
