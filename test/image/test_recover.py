"""`howdah recover`, from the point at which the scratch copy serves."""

import re
import uuid
from types import SimpleNamespace

import psycopg2
import pytest

SHOP = """
CREATE SCHEMA sales AUTHORIZATION clerk;
CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE sales.orders (id serial, day date, customer int REFERENCES customers, note text, PRIMARY KEY (id, day))
  PARTITION BY RANGE (day);
CREATE TABLE sales.old PARTITION OF sales.orders FOR VALUES FROM (MINVALUE) TO ('2030-01-01');
CREATE TABLE sales.new PARTITION OF sales.orders DEFAULT PARTITION BY HASH (id);
CREATE TABLE "New ""0"".x" PARTITION OF sales.new FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE INDEX ON sales.orders (customer);
CREATE STATISTICS sales.pairs ON day, customer FROM sales.orders;
CREATE TABLE items (id int, day date, FOREIGN KEY (id, day) REFERENCES sales.orders);
CREATE VIEW top AS SELECT 1::bigint AS count;
CREATE VIEW totals AS SELECT id, day, note, count(*) FROM sales.orders GROUP BY id, day;
CREATE VIEW days AS SELECT day FROM sales.orders;
CREATE OR REPLACE VIEW top AS SELECT count(*) FROM days;
ALTER TABLE sales.orders OWNER TO clerk;
GRANT SELECT ON sales.orders, totals TO reader; GRANT USAGE ON SCHEMA sales TO reader;
INSERT INTO customers VALUES (1), (2);
INSERT INTO sales.orders (day, customer, note)
  SELECT date '2029-12-29' + n, 1 + n % 2, E'é\\n\\\\.\\n:x' FROM generate_series(1, 5) n;
INSERT INTO items SELECT id, day FROM sales.orders;
CREATE MATERIALIZED VIEW kept AS TABLE top;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO reader; ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO PUBLIC;
"""


@pytest.fixture(scope="module")
def servers(new_shared_cluster):
    cluster = new_shared_cluster()
    both = [cluster.primary(), cluster.primary()]
    for server in both:
        server.sql("CREATE ROLE clerk; CREATE ROLE reader")
    return both


@pytest.fixture
def shop(servers):
    """The same database on the scratch copy and on the live server."""
    (scratch, live), name = servers, f"Shop={uuid.uuid4().hex}"

    def on_both(sql):
        for server in servers:
            server.sql(sql, database=name)

    def recover(*tables, **options):
        places = {"from": scratch.name, "to": live.name, "database": name}
        return live.cluster.act("RecoverTables", tables=tables, **places | options)

    def dump(server=live):
        lines = server.run("env", f"PGDATABASE={name}", "pg_dump").splitlines()
        return [line for line in lines if "restrict " not in line]

    for server in servers:
        server.sql(f'CREATE DATABASE "{name}"')
    on_both(SHOP)
    return SimpleNamespace(on_both=on_both, recover=recover, dump=dump, sql=lambda sql: live.sql(sql, database=name))


@pytest.mark.parametrize(
    ("accident", "table"),
    [
        ("DROP TABLE sales.orders CASCADE", "orders"),
        ("DROP SCHEMA sales CASCADE", "Sales.Orders"),
        ("DROP TABLE sales.old CASCADE", "sales.old"),
        ('DROP TABLE "New ""0"".x" CASCADE', '"New ""0"".x"'),
        ("DROP TABLE customers CASCADE", "customers"),
    ],
)
def test_the_database_is_as_it_was(shop, accident, table):
    before = shop.dump()
    shop.sql(accident)
    result = shop.recover(table)
    assert result.get("notPutBack") == [], result
    assert shop.dump() == before


def test_what_cannot_come_back_is_listed(shop):
    shop.on_both("""
        CREATE FUNCTION newest() RETURNS date BEGIN ATOMIC SELECT max(day) FROM sales.orders; END;
        CREATE VIEW latest AS SELECT newest();
        CREATE PUBLICATION feed FOR TABLE sales.orders;
        ALTER TABLE items ALTER id SET DEFAULT nextval('sales.orders_id_seq')""")
    shop.sql("""
        DROP TABLE sales.orders CASCADE; CREATE VIEW totals AS SELECT 'mine' AS note;
        INSERT INTO items VALUES (99, '2030-01-01'); DELETE FROM customers WHERE id = 2""")
    result = shop.recover("orders")
    assert sum(each["rows"] for each in result["tables"]) == 5
    left = {each["what"]: each for each in result["notPutBack"]}
    assert set(left) == {
        "the view public.totals",
        "the view public.latest",
        "the foreign key orders_customer_fkey of sales.orders",
        "the check of the foreign key items_id_day_fkey of public.items",
        "function public.newest()",
        "default value for column id of table public.items",
        "publication of table sales.orders in publication feed",
    }
    assert "max(orders.day)" in left["function public.newest()"]["definition"]
    assert left["the view public.latest"]["definition"].startswith("CREATE VIEW public.latest")
    assert shop.sql("TABLE totals") == "mine"
    assert shop.sql("SELECT has_table_privilege('reader', 'totals', 'UPDATE')")
    assert shop.sql("SELECT nextval('sales.orders_id_seq')") == 100
    with pytest.raises(psycopg2.errors.ForeignKeyViolation):
        shop.sql("INSERT INTO items VALUES (100, '2030-01-01')")


def test_into_another_schema_and_then_in_place_from_the_same_copy(shop):
    shop.sql("DELETE FROM items; DELETE FROM sales.orders")
    assert shop.recover("orders", "items", into='my "past"').get("putBack") == []
    counts = '''SELECT ARRAY[(SELECT count(*) FROM "my ""past""".orders), (SELECT count(*) FROM sales.orders)]'''
    assert shop.sql(counts) == [5, 0]
    shop.sql("DROP TABLE sales.orders CASCADE")
    assert "the foreign key items_id_day_fkey of public.items" in shop.recover("orders")["putBack"]


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        (["absent"], r"at noon, the database Shop=\w+ had no table absent$"),
        (["a.b"], r'had no table a.b. It had public."a.b"$'),
        (["twice"], "several tables twice. Name one of public.twice, sales.twice"),
        (["totals"], "was a view"),
        (["cache"], "public.cache was unlogged, so no backup has its rows"),
        (["orders", "items"], r"public.items exists in the database Shop=\w+, and no table is ever overwritten"),
        (["orders", "typed"], 'could not be copied .*: type "public.mood" does not exist'),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(shop, tables, said):
    shop.on_both("""
        CREATE TABLE "a.b" (); CREATE TABLE twice (); CREATE TABLE sales.twice (); CREATE UNLOGGED TABLE cache ();
        CREATE TYPE mood AS ENUM (); CREATE TABLE typed (is_now mood)""")
    shop.sql('DROP TABLE sales.orders, "a.b", cache, typed CASCADE; DROP TYPE mood')
    before = shop.dump()
    assert re.search(said, shop.recover(*tables)["refusal"])
    assert shop.dump() == before


def test_a_partition_whose_range_has_got_rows_needs_another_schema(shop):
    shop.sql("DROP TABLE sales.old CASCADE; INSERT INTO sales.orders (day) VALUES ('2020-01-01')")
    assert re.search("would be violated by some row. With --into", shop.recover("sales.old")["refusal"])
    assert shop.recover("sales.old", into="past")["tables"] == [{"table": '"past"."old"', "rows": 2}]


def test_a_row_that_is_lost_on_the_way_undoes_everything(shop):
    shop.sql("DROP TABLE customers CASCADE")
    before = shop.dump()
    result = shop.recover("customers", rewrite=lambda script: script.replace("FROM stdin;\n1\n", "FROM stdin;\n"))
    assert result["refusal"].endswith("public.customers had 2 rows in the scratch copy, but this many arrived: 1")
    assert shop.dump() == before


def test_a_database_in_another_encoding(servers):
    scratch, live = servers
    for server in servers:
        server.sql("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    scratch.sql("CREATE TABLE café AS SELECT 'é' AS ü; CREATE VIEW thé AS TABLE café", database="latin")
    live.cluster.act("RecoverTables", tables=["café"], database="latin", to=live.name, **{"from": scratch.name})
    assert live.sql("SELECT ü FROM thé", database="latin") == "é"
