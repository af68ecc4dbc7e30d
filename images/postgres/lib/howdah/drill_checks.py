"""What a drill asks of the data that it has restored."""

import os
import re
from contextlib import closing

import psycopg2

from howdah.failure import Failure
from howdah.scratch import Scratch
from howdah.session import reader_options
from howdah.task import SCRATCH

# Internal errors, which corruption is among, and a file of a relation that is missing.
DAMAGE = re.compile(r"^(heap table|btree index) .*:\n\s+(?!(ERROR|FATAL|PANIC|WARNING):)|ERROR:  (XX...|58P01):", re.M)
ROLE = "howdah_drill"
OWN_DATABASE = """
SELECT datname FROM pg_database WHERE datallowconn
ORDER BY datistemplate, datname = 'postgres', datname <> 'app', oid LIMIT 1
"""
# A superuser could read the files and the environment that hold the repository's credentials.
GRANTS = f"""
DO $$DECLARE routine regprocedure; BEGIN
  DROP ROLE IF EXISTS {ROLE};
  CREATE ROLE {ROLE} LOGIN BYPASSRLS IN ROLE pg_read_all_data, pg_write_all_data, pg_monitor;
  EXECUTE format('GRANT ALL ON DATABASE %I TO {ROLE}', current_database());
  EXECUTE format('ALTER DATABASE %I CONNECTION LIMIT -1', current_database());
  FOR routine IN SELECT pg_proc.oid FROM pg_proc JOIN pg_language ON pg_language.oid = prolang
    WHERE lanpltrusted AND pronamespace <> 'pg_catalog'::regnamespace
      AND NOT (prosecdef AND (SELECT rolsuper FROM pg_roles WHERE oid = proowner))
  LOOP EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO {ROLE}', routine); END LOOP;
END$$
"""


def run_amcheck(server: Scratch, restored: str, jobs: int) -> None:
    # Only when verbose does it tell an error's code.
    done = server.client(["pg_amcheck", "--all", "--install-missing", "--heapallindexed", "--verbose", f"-j{jobs}"])
    if not done.returncode:
        return
    findings, said = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    if damage := DAMAGE.search(findings):
        start = max(findings.rfind(kind, 0, damage.end()) for kind in ("heap table", "btree index"))
        raise Failure("Corrupt", f"{restored}, but pg_amcheck found damage: {findings[max(start, 0) :][:500]}")
    why = findings or said[max(said.find("pg_amcheck: error:"), 0) :]
    raise Failure("CheckFailed", f"{restored}, but pg_amcheck could not run, so the backup is unchecked: {why[:500]}")


def run_query(server: Scratch, query: str, database: str | None) -> None:
    database = database or server.query(OWN_DATABASE)[0][0]
    where = f"In the database {database}, the query"
    try:
        server.query(GRANTS, database)
        options = f"{reader_options(int(os.environ['PG_MAJOR']))} -c client_encoding=UTF8"
        with closing(psycopg2.connect(host=str(SCRATCH), dbname=database, user=ROLE, options=options)) as session:
            session.autocommit = True
            cursor = session.cursor()
            cursor.execute(query)
            rows = cursor.fetchall() if cursor.description is not None else []
    except psycopg2.Error as error:
        raise Failure("QueryFailed", f"{where} failed: {error.diag.message_primary or error}") from None
    # A comparison with the newest row of an empty table is null.
    if len(rows) == 1 and len(rows[0]) == 1 and (rows[0][0] is False or rows[0][0] is None):
        raise Failure("QueryFailed", f"{where} answered {'null' if rows[0][0] is None else 'false'}")
