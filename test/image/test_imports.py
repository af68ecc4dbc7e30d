"""Data that comes from a stored dump, or from a running server."""

import re

import psycopg2
import pytest

from support.instance import DATA, failure, succeeded
from support.patroni import IS_PRIMARY, Etcd, Member, on_hosts
from support.repository import directory_of, in_directory
from support.waiting import until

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


def test_case_39_memberships_are_kept_whoever_granted_them(new_cluster, copy):
    source = new_cluster().primary()
    source.sql("""ALTER ROLE postgres PASSWORD 'p@ssw0rd'; CREATE ROLE readers; CREATE ROLE ann; CREATE ROLE bob;
        CREATE ROLE lead; GRANT readers TO lead WITH ADMIN true; GRANT readers TO ann GRANTED BY lead;
        GRANT readers TO bob; CREATE ROLE other SUPERUSER LOGIN PASSWORD 'p@ssw0rd'""")
    # As on a provider's server, whose first superuser has another name.
    source.sql("SET SESSION AUTHORIZATION other; ALTER ROLE postgres RENAME TO rdsadmin")
    state = succeeded(import_live(copy, login_to(source, username="other")))
    assert state["result"]["warnings"] == []
    members = "SELECT array_agg(member::regrole::text) FROM pg_auth_members WHERE roleid = 'readers'::regrole"
    assert sorted(copy.open().sql(members)) == ["ann", "bob", "lead"]


def test_case_39_plain_text_is_used_only_when_it_is_asked_for(new_cluster, copy):
    source = new_cluster(hba=["host all all all scram-sha-256"]).primary()
    source.sql("ALTER ROLE postgres PASSWORD 'p@ssw0rd'")
    source.stop()
    source.start(ssl="off")
    assert re.search("does not support SSL.*set sslmode to disable", failure(import_live(copy, login_to(source))), re.S)
    succeeded(import_live(copy, login_to(source, sslmode="disable")))


def test_case_66_every_row_arrives_and_what_will_not_work_is_named(new_cluster):
    source = new_cluster().primary()
    source.sql("""ALTER ROLE postgres PASSWORD 'p@ssw0rd'; CREATE EXTENSION pg_stat_statements;
        CREATE UNLOGGED TABLE cache AS SELECT generate_series(1, 5) AS n;
        CREATE TABLE parts (n int) PARTITION BY RANGE (n); CREATE TABLE part PARTITION OF parts DEFAULT;
        INSERT INTO parts VALUES (1); SET password_encryption = md5; CREATE ROLE old LOGIN PASSWORD 'secret'""")
    cluster = new_cluster(name="copy", **on_hosts())
    etcd, copy = cluster.instance(Etcd).start(), cluster.instance(Member)
    warnings = " ".join(succeeded(import_live(copy, login_to(source)))["result"]["warnings"])
    assert re.search(
        "unlogged tables postgres.public.cache.*roles old have MD5.*extensions pg_stat_statements", warnings
    )

    etcd.set_gate(first=copy.name)
    copy.boot()
    until(lambda: copy.holds(IS_PRIMARY))
    assert copy.sql("SELECT count(*) FROM cache") == 5
    assert copy.sql("SELECT count(*) FROM pg_stats WHERE tablename = 'parts'") == 1


def test_statistics_that_could_not_be_gathered_are_named(new_cluster, copy):
    source = new_cluster().primary()
    source.sql("""ALTER ROLE postgres PASSWORD 'p@ssw0rd'; CREATE TABLE zero AS SELECT 0 AS n;
        CREATE STATISTICS broken ON (1 / n) FROM zero""")
    [warning] = succeeded(import_live(copy, login_to(source)))["result"]["warnings"]
    assert re.match("Statistics could not be gathered.*division by zero", warning)
