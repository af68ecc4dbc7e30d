"""The end of an import: never do both sides take writes, and one does in the end."""

import json
import re
from contextlib import closing

import pytest

from support.importing import ODD, Move, Writer, takes_writes
from support.instance import succeeded
from support.repository import in_directory

pytestmark = pytest.mark.slow

OF_AN_EXTENSION = """BEGIN; CREATE TABLE config (n int); GRANT SELECT ON config TO app;
    ALTER EXTENSION citext ADD TABLE config;
    UPDATE pg_extension SET extconfig = ARRAY['config'::regclass], extcondition = ARRAY['WHERE n > 0']
    WHERE extname = 'citext'; COMMIT;"""


@pytest.fixture
def move(new_cluster):
    return Move(new_cluster)


def test_every_acknowledged_row_arrives_with_what_replication_leaves_out(move):
    gone, changed = (move.on_source("SELECT lo_from_bytea(0, 'old')") for _ in range(2))
    with Writer(move.source) as writer:
        move.start()
        move.on_source(f"""SELECT lo_unlink({gone}), lo_put({changed}, 0, 'new'); INSERT INTO cache VALUES (5);
            INSERT INTO keyless VALUES ('third'); INSERT INTO sad (mood) VALUES ('sad')""")
        added = move.on_source("SELECT lo_from_bytea(0, 'added')")
        move.on_source("INSERT INTO other DEFAULT VALUES", ODD)
        for side, rows in ((move.source, "(1), (3)"), (move.copy, "(0), (2)")):
            side.sql(f"{OF_AN_EXTENSION} INSERT INTO config VALUES {rows}", database="shop")
        move.source.sql("CREATE ROLE later")
        assert not takes_writes(move.copy)
        assert re.match("succeeded: This cluster takes the writes.*The roles later are only", move.run("cutover"))
    assert move.here("SELECT array_agg(n ORDER BY n) FROM config") == [0, 1, 3]
    assert not writer.missing_on(move.copy)
    assert takes_writes(move.copy) and not takes_writes(move.source)
    assert move.here("SELECT n = (SELECT count(*) FROM ledger) AND twice = 2 * n FROM counter")
    assert move.here("INSERT INTO glad (mood) VALUES ('glad') RETURNING id") == 4
    assert move.here("INSERT INTO other DEFAULT VALUES RETURNING id", ODD) == 3
    assert move.here("SELECT ARRAY[(TABLE cache), (TABLE total)]") == [5, 3]
    objects = (
        "SELECT json_object_agg(oid, lomowner::regrole || encode(lo_get(oid), 'escape')) FROM pg_largeobject_metadata"
    )
    assert move.here(objects) == {str(changed): "appnew", str(added): "appadded"}
    assert move.left_on_source() + move.here("SELECT count(*) FROM pg_subscription") == 0

    move.source.sql(move.last["reopenSQL"])
    assert takes_writes(move.source)


def test_a_cut_over_that_cannot_finish_opens_the_source_again(move):
    with Writer(move.source) as writer:
        move.start()
        with closing(move.copy.connect("shop")) as holder:
            holder.cursor().execute("BEGIN; LOCK cache IN SHARE MODE")
            said = move.run("cutover", deadlineSeconds=2)
        assert said == "failed: The cut-over did not finish within 2 s. The source takes writes, and nothing is lost"
        assert takes_writes(move.source) and not takes_writes(move.copy)

        with closing(move.source.connect("shop")):
            assert re.match("failed: Refused: the login cannot end the sessions of postgres", move.run("cutover"))
        assert move.run("cutover").startswith("succeeded")
    assert not writer.missing_on(move.copy)


def is_closed(move):
    return move.source.sql("SELECT datconnlimit = 0 FROM pg_database WHERE datname = 'shop'")


def hold_when_closed(move, holder):
    """The cut-over waits for this lock once it has had the last change."""
    holder.cursor().execute("BEGIN; LOCK cache IN SHARE MODE")
    task = move.task("cutover")
    move.reports(lambda _: move.here("SELECT count(*) FROM pg_locks WHERE NOT granted"), task=task)
    assert "CONNECTION LIMIT -1" in move.last["reopenSQL"]
    assert is_closed(move) and not takes_writes(move.source) and not takes_writes(move.copy)
    return task


def test_the_wal_shows_a_write_that_got_in_and_a_killed_cut_over_is_undone(move):
    move.start()
    with closing(move.copy.connect("shop")) as holder:
        task = hold_when_closed(move, holder)
        move.source.sql("INSERT INTO ledger DEFAULT VALUES", database="shop")
    assert move.outcome(task).startswith("failed: A superuser still writes to the database shop")
    assert takes_writes(move.source) and not takes_writes(move.copy)

    with closing(move.copy.connect("shop")) as holder:
        task = hold_when_closed(move, holder)
        move.copy.signal(json.loads(move.copy.path("/run/howdah/import/worker.json").read_text())["group"], "KILL")
    assert move.outcome(task).startswith("failed: The cut-over was interrupted. The source takes writes")
    assert takes_writes(move.source) and not takes_writes(move.copy)


def test_changes_flow_back_until_that_is_ended(move):
    move.start()
    back = {"host": "127.0.0.1", "port": str(move.copy.port), "target_session_attrs": "any"}
    assert re.match("failed: .*must be superuser.*source takes writes", move.run("cutover", reverse=back))
    assert takes_writes(move.source)
    move.source.sql("ALTER ROLE mover SUPERUSER")
    assert move.run("cutover", reverse=back).endswith("Changes flow back to the source")
    assert not takes_writes(move.source)
    with Writer(move.copy) as writer:
        assert move.run("verify").startswith("succeeded")
    report = move.reports(lambda report: report["stage"] == "ended", end=True)
    assert report["warnings"] == [] and not writer.missing_on(move.source)
    assert move.here("SELECT count(*) FROM pg_replication_slots") + move.left_on_source() == 0
    move.source.sql(report["reopenSQL"])
    assert takes_writes(move.source)


def test_a_backup_from_before_the_cut_over_restores_to_an_open_database_that_follows_nothing(move):
    move.start()
    move.copy.stop()
    move.cluster.use(in_directory())
    move.copy.start().survey(mode="claim")
    move.copy.back_up()
    restored = move.cluster.instance()
    assert "sequences may give values that are in use" in succeeded(restored.restore())["result"]["warnings"][0]
    assert takes_writes(restored.open())
    assert restored.sql("SELECT count(*) FROM pg_subscription") == 0
