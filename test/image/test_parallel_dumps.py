"""A large database is dumped in several streams of one snapshot."""

import random
from contextlib import closing

import pytest

from howdah.dump_parts import balanced
from support.instance import failure, succeeded
from support.repository import directory_of, in_directory
from support.waiting import until

ANY_SIZE = {"dump_parts.LEAST_BYTES": 0}
SHOP = "shop = it's"
SCHEMA = """
CREATE SCHEMA "Sales.*";
CREATE TABLE "Sales.*"."Or""ders?" (id serial PRIMARY KEY, note text);
CREATE TABLE lines (id int REFERENCES "Sales.*"."Or""ders?", née text) PARTITION BY HASH (id);
CREATE TABLE "lïnes 0" PARTITION OF lines FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE "lïnes 1" PARTITION OF lines FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE small (n int GENERATED ALWAYS AS IDENTITY);
INSERT INTO "Sales.*"."Or""ders?" (note) SELECT md5(n::text) FROM generate_series(1, 9000) AS n;
INSERT INTO lines SELECT id, note FROM "Sales.*"."Or""ders?";
INSERT INTO small DEFAULT VALUES;
CREATE INDEX ON lines (née);
CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM lines;
GRANT SELECT ON totals TO PUBLIC;
SELECT lo_from_bytea(777, 'large');
COMMENT ON TABLE small IS 'kept';
"""


@pytest.fixture(scope="module")
def source(new_shared_cluster):
    primary = new_shared_cluster(in_directory(), jobs=3).primary()
    primary.sql(f'CREATE DATABASE "{SHOP}"')
    primary.sql(SCHEMA, database=SHOP)
    primary.sql(f'ALTER DATABASE "{SHOP}" SET default_transaction_read_only = on')
    primary.sql("CREATE ROLE mover SUPERUSER LOGIN PASSWORD 'secret'")
    primary.cluster.secrets["old"] = {"uri": f"postgresql://mover:secret@127.0.0.1:{primary.port}/postgres"}
    return primary


def everything_in(instance):
    dumped = instance.run("env", f"PGDATABASE={SHOP}", "pg_dump", "--create", "--restrict-key=same")
    return sorted(dumped.splitlines())


def test_a_logical_backup_has_parts_and_brings_back_the_same_database(source):
    backup = succeeded(source.run_task(source.backup_request("logical"), constants=ANY_SIZE))["result"]["backup"]
    index = backup["databases"].index(SHOP)
    folder = directory_of(source.cluster.repository) / "howdah.logical" / backup["id"]
    assert {file.name[2:] for file in folder.glob(f"{index}.*")} == {"schema", "data.1", "data.2", "data.3"}
    copy = source.cluster.instance()
    succeeded(copy.restore(backup=backup["id"]))
    assert everything_in(copy.open()) == everything_in(source)

    (folder / f"{index}.data.2").unlink()
    assert failure(source.cluster.instance().restore(backup=backup["id"])).startswith("DumpFailed")


def test_an_import_brings_the_database_as_it_was_at_one_moment(source):
    before, copy = everything_in(source), source.cluster.instance()
    request = copy.fill_request({"import": {"connectionSecret": "old", "databases": [SHOP]}})
    with closing(source.connect(SHOP)) as locking:
        # Each pg_dump reads this, and the session that holds the snapshot does not.
        locking.cursor().execute("BEGIN; LOCK pg_catalog.pg_ts_template")
        task = copy.start_task(request, constants=ANY_SIZE)
        until(lambda: source.sql("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        source.sql('DELETE FROM lines WHERE id < 99; DELETE FROM "Sales.*"."Or""ders?" WHERE id < 99', database=SHOP)
    succeeded(copy.await_task(task))
    assert everything_in(copy.open()) == before


def test_groups_have_every_table_once_and_differ_by_no_more_than_the_largest():
    chance = random.Random(19)
    for _ in range(200):
        sizes = {f"t{n}": chance.choice([0, chance.randrange(10**9)]) for n in range(chance.randint(1, 30))}
        count = chance.randint(2, 8)
        groups = balanced(sorted(((size, name) for name, size in sizes.items()), reverse=True), count)
        weights = [sum(sizes[name] for name in group) for group in groups]
        assert sorted(name for group in groups for name in group) == sorted(sizes)
        assert len(groups) == min(count, len(sizes))
        assert weights[0] - weights[-1] <= max(sizes.values()) and weights == sorted(weights, reverse=True)
