"""What `howdah activity` reads from a server."""

from contextlib import closing, suppress
from threading import Thread

import psycopg2

from support.waiting import until


def activity_of(instance):
    return instance.cluster.act("ReadActivity", instance=instance.name, database="postgres")


def test_the_root_of_a_chain_is_named_and_holds_back_vacuum(new_cluster):
    primary = new_cluster().primary()
    primary.commit("a")
    sessions = [primary.connect() for _ in range(4)]
    pids = [each.get_backend_pid() for each in sessions]
    sessions[0].cursor().execute("BEGIN; UPDATE rows SET name = 'b'")

    def wait(session, sql):
        with suppress(psycopg2.Error):
            session.cursor().execute(sql)

    waiting = ["UPDATE rows SET name = 'c'", "ALTER TABLE rows ADD more int", "TABLE rows"]
    for count, sql in enumerate(waiting, 1):
        Thread(target=wait, args=[sessions[count], sql], daemon=True).start()
        until(lambda count=count: primary.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == count)
    found = activity_of(primary)
    assert found["blockers"] == [{"pid": pids[0], "blocks": pids[1:]}]
    assert found["sessions"][0]["state"] == "idle in transaction"
    assert str(pids[0]) in [each["name"] for each in found["vacuumHeldBy"]]
    assert "statements" not in found


def test_it_answers_when_applications_have_every_connection(new_cluster):
    spec = {"parameters": {"max_connections": 25, "shared_preload_libraries": "pg_stat_statements"}}
    primary = new_cluster(**spec, hba=["local all app trust"]).primary()
    primary.sql('CREATE SCHEMA "Tools"; CREATE EXTENSION pg_stat_statements SCHEMA "Tools"; CREATE ROLE app LOGIN')
    login, sessions = {"host": str(primary.path("/run/howdah")), "port": primary.port, "dbname": "postgres"}, []
    with suppress(psycopg2.OperationalError):
        for _ in range(26):
            sessions.append(psycopg2.connect(**login, user="app"))
    sessions[0].cursor().execute("SELECT pg_sleep(0.1)")
    found = activity_of(primary)
    assert found["connections"]["used"] == found["connections"]["limit"] == len(sessions)
    assert found["statements"][0]["query"] == "SELECT pg_sleep($1)"


def test_a_standby_answers_too(new_cluster):
    primary = new_cluster().primary()
    with closing(primary.replica()) as replica:
        assert activity_of(replica)["blockers"] == []
