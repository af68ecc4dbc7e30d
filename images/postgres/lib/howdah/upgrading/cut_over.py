"""What happens to the copy while writes are stopped."""

from contextlib import suppress

import psycopg2
from psycopg2.extensions import QuotedString

from howdah import column_option
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import UNFINISHED_DATA
from howdah.programs import run
from howdah.scratch import Scratch
from howdah.upgrading.checks import Findings
from howdah.upgrading.collations import Index
from howdah.upgrading.pg_upgrade import run_pg_upgrade
from howdah.upgrading.server import SMALL, Server
from howdah.upgrading.standby_copy import StandbyCopy


def _before_first_write(request: Json, indexes: list[Index], slots: list[Json]) -> None:
    """A slot that Patroni made would miss the first commits."""
    with Scratch(request).running() as server:
        try:
            for index in indexes:
                # It may have been dropped since the checks.
                with suppress(psycopg2.errors.UndefinedTable, psycopg2.errors.InvalidSchemaName):
                    server.query(f"REINDEX INDEX {index.name}", index.database)
            for slot in slots:
                name, plugin = QuotedString(slot["name"]), QuotedString(slot["plugin"])
                server.query(f"SELECT pg_create_logical_replication_slot({name}, {plugin})", slot["database"])
        except psycopg2.Error as error:
            raise Failure(
                "UpgradeFailed", f"The upgraded data could not be finished: {error.diag.message_primary}"
            ) from None


def convert(copy: StandbyCopy, new: Server, request: Json, findings: Findings) -> None:
    """Leaves the new data directory whole and on the disk, though not yet under its name."""
    old = copy.server
    copy.promote()
    databases = old.databases()
    for database in databases if findings.has_foreign_marks else []:
        old.query(column_option.REMOVE_MARKS, database)
    old.stop()
    old.configure({**SMALL, "max_prepared_transactions": request["prepared"]})
    if objections := run_pg_upgrade(old, new, "--no-sync", f"--jobs={request.get('jobs', 1)}"):
        raise Failure("UpgradeFailed", ". ".join(objections))
    slots = [slot for slot in request["slots"] if slot["database"] in databases]
    indexes = [index for index in findings.rebuilt if index.database in databases]
    if slots or indexes:
        _before_first_write(request, indexes, slots)
    # Patroni writes them anew.
    for name in ("postgresql.conf", "pg_hba.conf"):
        (UNFINISHED_DATA / name).write_text("")
    run(["sync", "--file-system", str(UNFINISHED_DATA)])
