"""Schemas, grants and limits, judged by the queries that PostgreSQL allows and denies."""

import time

import psycopg2
import pytest

from support.instance import succeeded
from support.repository import in_directory

ROLES = [{"name": name} for name in ("owner", "app", "report", "migrator")]


def declare(primary, roles=ROLES, **database):
    """Gives the problems, by the name of the role or the database."""
    cluster = primary.cluster
    cluster.spec |= {"roles": roles, "databases": [{"name": "shop", "owner": "owner", **database}]}
    cluster.status |= cluster.act("EnsureAccess", primary=primary.name, version="1")["status"]
    entries = cluster.status["roles"] + cluster.status["databases"]
    return {entry["name"]: entry["problem"] for entry in entries if entry.get("problem")}


def allows(primary, role, statement):
    try:
        primary.sql(f'SET SESSION AUTHORIZATION "{role}"; {statement}', database="shop")
    except psycopg2.errors.InsufficientPrivilege:
        return False
    return True


def grant(role, access, *schemas):
    return {"role": role, "access": access} | ({"schemas": list(schemas)} if schemas else {})


@pytest.fixture(params=[15, None], ids=["15", "current"])
def primary(new_cluster, request):
    return new_cluster(**({"version": request.param} if request.param else {})).primary()


def test_access_covers_the_objects_of_today_and_those_made_later(primary):
    schemas = [{"name": "sales"}, {"name": 'it\'s "odd" $$ %s'}]
    assert declare(primary, schemas=schemas) == {}
    assert allows(primary, "owner", "CREATE TABLE sales.old (n serial); CREATE TABLE public.hidden ()")
    grants = [grant("app", "write"), grant("migrator", "owner"), grant("report", "read", *(s["name"] for s in schemas))]
    assert declare(primary, schemas=schemas, grants=grants) == {}
    assert allows(primary, "owner", "CREATE TABLE sales.new (n serial); CREATE SCHEMA later CREATE TABLE t (n serial)")
    assert allows(primary, "migrator", "CREATE TABLE sales.migrated (n serial); ALTER TABLE sales.old ADD m int")
    primary.sql("CREATE TABLE sales.by_hand (n serial)", database="shop")
    for table in ("sales.old", "sales.new", "sales.migrated", "sales.by_hand"):
        insert = f"INSERT INTO {table} DEFAULT VALUES"
        assert allows(primary, "app", f"{insert}; UPDATE {table} SET n = 2; DELETE FROM {table}")
        assert allows(primary, "report", f"SELECT FROM {table}")
        assert not allows(primary, "report", insert)
    assert allows(primary, "app", "INSERT INTO later.t DEFAULT VALUES")
    assert not allows(primary, "report", "SELECT FROM public.hidden")
    for statement in ("CREATE TABLE sales.mine ()", "DROP TABLE sales.old", "TRUNCATE sales.old"):
        assert not allows(primary, "app", statement)


def test_no_grant_opens_the_catalog_or_leads_to_a_superuser(primary):
    assert "is PostgreSQL's own" in declare(primary, grants=[grant("report", "read", "pg_catalog")])["shop"]
    assert not allows(primary, "report", "SELECT FROM pg_authid")
    roles = [{"name": "dba", "flags": ["superuser"]}, {"name": "owner", "memberOf": ["dba"]}, {"name": "migrator"}]
    primary.sql("CREATE TABLE public.theirs ()", database="shop")
    assert declare(primary, roles, grants=[grant("migrator", "owner")]) == {}
    assert not allows(primary, "migrator", "SET ROLE dba")
    assert primary.sql("SELECT has_table_privilege('migrator', 'theirs', 'TRIGGER')", database="shop") is False


def test_owning_one_schema_brings_nothing_else(primary):
    roles = [*ROLES, {"name": "billing", "flags": ["nologin"]}]
    schemas = [{"name": "sales"}, {"name": "bills", "owner": "billing"}]
    assert declare(primary, roles, schemas=schemas, grants=[grant("migrator", "owner", "sales", "bills")]) == {}
    assert allows(primary, "owner", "CREATE TABLE public.hidden ()")
    assert allows(primary, "billing", "CREATE TABLE bills.open ()")
    assert allows(primary, "migrator", "CREATE TABLE sales.mine (); ALTER TABLE bills.open ADD n int")
    assert not allows(primary, "migrator", "SELECT FROM public.hidden")
    assert not allows(primary, "migrator", "CREATE SCHEMA more")


def test_removing_a_grant_takes_what_it_gave_and_nothing_else(primary):
    declare(primary)
    assert allows(primary, "owner", "CREATE TABLE before (); CREATE TABLE after (); CREATE TABLE other ()")
    assert allows(primary, "owner", "GRANT SELECT ON before TO report")
    assert declare(primary, grants=[grant("report", "read"), grant("migrator", "owner")]) == {}
    assert allows(primary, "owner", "GRANT SELECT ON after TO report")
    assert allows(primary, "migrator", 'SET ROLE "howdah_grant:shop:owner"; CREATE TABLE of_the_group ()')
    leaving = [*ROLES[:3], {"name": "migrator", "ensure": "absent"}]
    assert declare(primary, leaving, grants=[grant("report", "read")]) == {}
    assert declare(primary, leaving) == {}
    assert allows(primary, "owner", "CREATE TABLE later (); SELECT FROM of_the_group")
    tables = ("before", "after", "other", "later")
    assert [allows(primary, "report", f"SELECT FROM {each}") for each in tables] == [True, True, False, False]
    assert primary.sql("SELECT count(*) FROM pg_roles WHERE rolname ~ '^(howdah_grant|migrator)'") == 0
    assert primary.sql("SELECT count(*) FROM pg_default_acl", database="shop") == 0


def test_a_bad_grant_is_named_and_the_rest_is_applied(primary):
    grants = [grant("report", "read", "nowhere", "public"), grant("nobody", "read"), grant("app", "write")]
    assert declare(primary, grants=grants) == {
        "shop": 'role "nobody" does not exist; a grant names the schema "nowhere", which does not exist'
    }
    assert allows(primary, "owner", "CREATE TABLE t ()")
    assert allows(primary, "report", "SELECT FROM t") and allows(primary, "app", "DELETE FROM t")
    assert declare(primary, grants=[grant("postgres", "read")]) == {
        "shop": "postgres is protected, and takes no grants"
    }


def test_a_database_that_had_grants_can_be_dumped_loaded_and_dropped(new_cluster):
    primary = new_cluster(in_directory(), parameters={"max_connections": 50}).primary()
    declare(primary, grants=[grant("app", "write"), grant("report", "read")])
    primary.sql("CREATE EXTENSION pg_stat_statements; CREATE TABLE t ()", database="shop")
    assert declare(primary, grants=[grant("report", "read")]) == {}
    copy = primary.cluster.instance()
    succeeded(copy.restore(backup=primary.back_up("logical")["id"]))
    assert [allows(copy.open() if role == "app" else copy, role, "SELECT FROM t") for role in ("app", "report")] == [
        False,
        True,
    ]
    assert declare(primary, ensure="absent") == {}
    assert primary.sql("SELECT count(*) FROM pg_roles WHERE rolname ~ '^howdah_grant'") == 0


def test_with_ten_thousand_tables_a_check_that_finds_nothing_writes_nothing(new_cluster):
    primary = new_cluster().primary()
    declare(primary)
    tables = """DO $$BEGIN FOR n IN 1..10000 LOOP
        EXECUTE format('CREATE TABLE t%s ()', n); IF n % 500 = 0 THEN COMMIT; END IF; END LOOP; END$$"""
    primary.sql(tables, database="shop")
    grants = [grant("app", "write"), grant("report", "read", "public")]
    assert declare(primary, grants=grants) == {}
    assert allows(primary, "report", "SELECT FROM t1, t10000")
    versions = """SELECT md5(string_agg(xmin::text, '' ORDER BY oid))
        FROM (SELECT oid, xmin FROM pg_class WHERE relname ~ '^t'
        UNION ALL SELECT oid, xmin FROM pg_default_acl UNION ALL SELECT oid, xmin FROM pg_namespace) each"""
    before, began = primary.sql(versions, database="shop"), time.monotonic()
    assert declare(primary, grants=grants) == {}
    print(f"The check took {time.monotonic() - began:.2f} s")
    assert primary.sql(versions, database="shop") == before


def test_an_encoding_and_a_locale_are_set_once(primary):
    assert declare(primary, encoding="latin1") == {}
    made = "SELECT pg_encoding_to_char(encoding) || ' ' || datcollate FROM pg_database WHERE datname = 'shop'"
    assert primary.sql(made) == "LATIN1 C"
    assert declare(primary, encoding="UTF8", locale="C", schemas=[{"name": "sales"}]) == {
        "shop": "its encoding is LATIN1, which cannot be changed once it is made"
    }
    assert allows(primary, "owner", "CREATE TABLE sales.t ()")
    assert (
        declare(primary, name="other", locale="en_US.UTF-8")
        == declare(primary, name="other", locale="en_US.utf8")
        == {}
    )
    assert primary.sql("SELECT 'a' < 'B'", database="other")


def test_a_connection_limit_is_lifted_with_its_field_and_one_set_by_hand_stays(primary):
    declare(primary, [{"name": "owner"}, {"name": "app", "connectionLimit": 1}])
    primary.sql("ALTER ROLE owner CONNECTION LIMIT 7; ALTER ROLE app PASSWORD 'secret'")
    login = f"host=127.0.0.1 port={primary.port} user=app password=secret dbname=shop sslmode=require"
    first = psycopg2.connect(login)
    with pytest.raises(psycopg2.OperationalError, match="too many connections for role"):
        psycopg2.connect(login)
    first.close()
    declare(primary)
    assert primary.sql(
        "SELECT array_agg(rolconnlimit ORDER BY rolname) FROM pg_roles WHERE rolname IN ('app', 'owner')"
    ) == [-1, 7]
