"""An import that follows PostgreSQL 15, by a login that is no superuser."""

import re

import pytest

from support.importing import ODD, Move, Writer, takes_writes
from support.instance import failure
from support.waiting import until


@pytest.fixture
def move(new_cluster):
    return Move(new_cluster)


def test_the_checks_name_what_is_in_the_way_and_change_nothing(move):
    move.on_source("""CREATE TABLE heap (n int); CREATE TABLE documents (d json);
      ALTER TABLE documents REPLICA IDENTITY FULL;
        ALTER TABLE counter ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; SELECT lo_create(0)""")
    move.source.sql(
        """CREATE TABLE theirs (id int PRIMARY KEY); ALTER ROLE mover NOREPLICATION;
        UPDATE pg_extension SET extname = 'elsewhere' WHERE extname = 'citext'""",
        database="shop",
    )
    found = move.check()
    assert found["databases"] == [ODD, "shop"]
    obstacles, warnings = "\n".join(found["obstacles"]), "\n".join(found["warnings"])
    for expected in (
        "may not replicate",
        "tables public.heap, public.documents have no replica identity",
        "lacks the extensions elsewhere",
        "does not own the tables public.theirs",
        "Row security hides rows of public.counter",
    ):
        assert expected in obstacles
    assert re.search("unlogged tables public.cache.*views public.total.*1 large objects", warnings, re.S)
    assert failure(move.copy.run_task(move.request)).startswith("ImportBlocked: Nothing was changed")
    assert move.left_on_source() == 0


def test_a_change_of_the_schema_is_named_and_the_import_goes_on_once_it_is_made_here(move):
    move.start()
    changes = """ALTER TABLE ledger ADD note text; CREATE TABLE later (id int PRIMARY KEY);
      GRANT SELECT ON recent TO PUBLIC;
        CREATE OR REPLACE VIEW recent AS SELECT ledger.id, ledger.at FROM ledger"""
    move.on_source(f"{changes}; INSERT INTO later VALUES (7); INSERT INTO ledger (note) VALUES ('new')")
    assert move.reports(lambda report: report["schemaChanges"])["schemaChanges"] == [
        "In shop, constraint later_pkey on public.later is on one side only",
        "In shop, index public.later_pkey is on one side only",
        "In shop, rights on public.recent differs",
        "In shop, table public.later is on one side only",
        "In shop, table public.ledger differs",
        "In shop, view public.recent differs",
    ]
    assert re.match("failed: Refused: .*table public.ledger differs", move.run("cutover"))
    move.here(f"SET ROLE app; {changes}")
    move.reports(lambda report: not report["schemaChanges"] and report["databases"][1]["tablesCopied"] == 6)
    assert move.run("verify") == "succeeded: All 7 tables have the same rows on both sides"
    assert move.here("SELECT id FROM later") == 7

    assert "verification" in move.last
    for side in (move.on_source, move.here):
        side("ALTER TABLE later ADD luck float8 DEFAULT random()")
    move.reports(lambda report: report.get("verification", {}).get("differing") == ["public.later in shop (1 row)"])

    move.on_source("ALTER TABLE later DROP CONSTRAINT later_pkey")
    move.reports(lambda report: "In shop, table public.later has no replica identity" in report["schemaChanges"])
    move.on_source("UPDATE later SET id = 8")


def test_verification_under_writes_finds_only_the_rows_that_were_changed_on_one_side(move):
    move.on_source("INSERT INTO sad (counter, mood) SELECT 1, 'sad' FROM generate_series(1, 20000)")
    with Writer(move.source):
        move.start()
        assert move.reports(lambda report: "verification" in report)["verification"]["differing"] == []
        move.here("""SET session_replication_role = replica; UPDATE sad SET counter = NULL WHERE id = 500;
            DELETE FROM keyless WHERE ctid = (SELECT min(ctid) FROM keyless); DELETE FROM counter""")
        differing = "public.counter in shop (1 row), public.keyless in shop (1 row), public.sad in shop (1 row)"
        assert move.run("cutover") == f"failed: Refused: these tables differ: {differing}"
        assert takes_writes(move.source)
        assert move.run("verify", recopy=True).startswith("succeeded: These tables differ, and are being copied")
        assert move.reports(lambda report: "verification" in report)["verification"]["differing"] == []


def test_a_standby_that_lacks_what_was_applied_takes_over_and_misses_nothing(move):
    move.start()
    standby = move.copy.replica()
    move.copy.stop()
    move.copy.start(archive_mode="off", synchronous_standby_names="*")
    with Writer(move.source) as writer:
        move.reports(lambda report: report.get("databases") and report["databases"][1]["isStreaming"])
        standby.stop()
        confirmed = "SELECT min(confirmed_flush_lsn) > %s FROM pg_replication_slots WHERE slot_name LIKE '%%live'"
        assert takes_writes(move.source)
        position = move.source.sql("SELECT pg_current_wal_lsn()")
        until(lambda: move.source.sql(confirmed, position))
        move.copy.close()
        move.copy = standby.start(archive_mode="off")
        standby.promote()
        assert move.run("cutover").startswith("succeeded")
    assert not writer.missing_on(standby)


def test_giving_up_drops_the_slots_and_opens_the_copy(move):
    move.start()
    assert takes_writes(move.source) and not takes_writes(move.copy)
    assert move.reports(lambda report: report["stage"] == "ended", end=True)["warnings"] == []
    assert move.left_on_source() == 0
    assert takes_writes(move.source) and takes_writes(move.copy)


def test_a_deletion_drops_the_slots_or_says_why_not_and_leaves_the_copy_closed(move):
    move.start()
    request = {"prefix": move.request["follow"]["prefix"]}
    move.on_source(f"CREATE PUBLICATION {request['prefix']}_failed")
    assert move.copy.call("howdah-import", "drop", stdin=request | {"othersOnly": True}) == {}
    assert move.left_on_source() == 6
    move.source.stop()
    assert "refused" in move.copy.call("howdah-import", "drop", stdin=request)["problem"]["message"]
    move.source.start()
    assert move.copy.call("howdah-import", "drop", stdin=request) == {}
    assert move.left_on_source() == 0
    assert move.reports(lambda report: "problem" in report)["problem"]["cause"] == "SlotLost"
    assert not takes_writes(move.copy)
