"""Fills an empty volume from a source. The data directory gets its name only when it is whole."""

import shutil

from howdah import arrival, loader, restore, resumption, volume
from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.importing import cleanup, first_copy
from howdah.initdb import REPLICATION_ROLE
from howdah.paths import DATA, FILLED, HAS_UNLOGGED_ROWS, INCOMING_DATA, UNFINISHED_DATA
from howdah.programs import run
from howdah.progress import measuring
from howdah.remote import LiveDump, Remote
from howdah.replay import IMMEDIATE
from howdah.scratch import Scratch
from howdah.task import Task

ORIGIN = DATA.with_name("origin.json")
SUPERUSER = """
DO $$BEGIN IF to_regrole('postgres') IS NULL THEN CREATE ROLE postgres; END IF; END$$
ALTER ROLE postgres SUPERUSER LOGIN
"""
OTHER_COLLATION = """
SELECT datname, datcollversion, pg_database_collation_actual_version(oid) FROM pg_database
WHERE datallowconn AND datcollversion <> pg_database_collation_actual_version(oid)
"""


def _adopt(request: Json, task: Task) -> Json:
    """A directory that was copied from a host."""
    task.say("Opening the copied data directory")
    INCOMING_DATA.rename(UNFINISHED_DATA)
    INCOMING_DATA.with_suffix(".json").unlink()
    restore.forget_origin()
    for slot in (UNFINISHED_DATA / "pg_replslot").glob("*"):
        shutil.rmtree(slot)
    (UNFINISHED_DATA / "postgresql.conf").write_text("")
    prepared = volume.control_data(UNFINISHED_DATA)["max_prepared_xacts setting"]
    options = ["-c", "exit_on_error=on", "-c", f"max_prepared_transactions={prepared}"]
    run(["postgres", "--single", "-D", str(UNFINISHED_DATA), *options, "template1"], SUPERUSER)
    if volume.control_data(UNFINISHED_DATA)["Data page checksum version"] == "0":
        with measuring(task, "Turning checksums on"):
            run(["pg_checksums", "--enable", "--no-sync", str(UNFINISHED_DATA)])
    return {"message": f"Copied {request['copied']}"}


def _clone(request: Json, task: Task) -> Json:
    remote = Remote(request["primary"])
    with measuring(task, f"Cloning {remote.name}"):
        remote.run(["pg_basebackup", f"--pgdata={UNFINISHED_DATA}", "--checkpoint=fast", "--no-manifest", "--no-sync"])
    restore.forget_origin()
    # Patroni would take a copy that was never shut down for a crashed primary, and write WAL of its own to it.
    (UNFINISHED_DATA / "standby.signal").touch()
    prepared = volume.control_data(UNFINISHED_DATA)["max_prepared_xacts setting"]
    server = Scratch(request)
    server.start({**IMMEDIATE, "recovery_target_action": "shutdown", "max_prepared_transactions": prepared})
    if volume.control_data(UNFINISHED_DATA)["Database cluster state"] != "shut down in recovery":
        raise Failure("CannotStart", f"The copy of {remote.name} does not start: {server.last_words()}")
    return {"message": f"Cloned {remote.name}"}


def _obtain(request: Json, task: Task) -> Json:
    if "repository" in request:
        return restore.restore(request, task)
    if "follow" in request:
        return first_copy.copy(request, task)
    if "connection" in request:
        return loader.load(LiveDump(request["connection"]), request, task)
    return _clone(request, task) if "primary" in request else _adopt(request, task)


def _make_ours(request: Json, is_physical_backup: bool) -> list[str]:
    with Scratch(request).running(archive_mode="on") as server:
        if not server.query("SELECT FROM pg_database WHERE datname = 'postgres'", "template1"):
            server.query("CREATE DATABASE postgres", "template1")
        server.query(";".join(REPLICATION_ROLE.splitlines()))
        released = [] if "follow" in request else cleanup.release_restored()
        return (released + ([] if is_physical_backup else arrival.look_over(server))) + [
            f"The database {name} was sorted by collation version {old}, and this image has {new}, so its indexes on "
            "text may be wrong. Run REINDEX DATABASE, then ALTER DATABASE ... REFRESH COLLATION VERSION"
            for name, old, new in server.query(OTHER_COLLATION)
        ]


def fill(request: Json, task: Task) -> Json:
    if not volume.is_empty():
        # An earlier attempt ended just before its pod did.
        if result := read_json(ORIGIN):
            return result
        raise Failure("NotEmpty", "The volume holds data already, which is left as it is")
    if not restore.is_physical(request):
        resumption.start_anew()
    HAS_UNLOGGED_ROWS.unlink(missing_ok=True)
    result = _obtain(request, task)
    if request.get("standby"):
        (UNFINISHED_DATA / "recovery.signal").unlink(missing_ok=True)
        (UNFINISHED_DATA / "standby.signal").touch()
    else:
        result["warnings"] = [*result.get("warnings", []), *_make_ours(request, "archive" in result)]
    # Patroni writes them anew, but first keeps a copy. Debian's packages have them elsewhere.
    for name in ("postgresql.conf", "pg_hba.conf", "pg_ident.conf"):
        (UNFINISHED_DATA / name).touch()
    result["systemID"] = volume.control_data(UNFINISHED_DATA)["Database system identifier"]
    if request.get("hold"):
        task.hold()
    write_json(ORIGIN, result)
    run(["sync", "--file-system", str(UNFINISHED_DATA)])
    FILLED.touch()
    UNFINISHED_DATA.rename(DATA)
    resumption.forget()
    return result
