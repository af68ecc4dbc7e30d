"""Restores a repository's backup into the unfinished data directory."""

import shutil
import time

from howdah import choice, loader
from howdah.catalog import Catalog
from howdah.dumps import StoredDump
from howdah.failure import Failure
from howdah.files import Json
from howdah.initdb import initdb
from howdah.paths import UNFINISHED_DATA
from howdah.replay import Replay
from howdah.repository import Repository
from howdah.task import Task

# They tell of the server that the data came from, and would override this one's.
FOREIGN = ["postgresql.auto.conf", "patroni.dynamic.json", "standby.signal", "recovery.signal", "postmaster.opts"]
ARCHIVER_SECONDS = 60


def forget_origin() -> None:
    for name in FOREIGN:
        (UNFINISHED_DATA / name).unlink(missing_ok=True)
    UNFINISHED_DATA.chmod(0o700)


def _await_segment(catalog: Catalog, segment: str, task: Task) -> None:
    task.say("Waiting for the latest commits to reach the archive")
    deadline = time.monotonic() + ARCHIVER_SECONDS
    while not catalog.archive().has(segment):
        if time.monotonic() > deadline:
            return
        time.sleep(0.5)


def _copy(repository: Repository, backup: Json, task: Task) -> None:
    shutil.rmtree(UNFINISHED_DATA, ignore_errors=True)
    UNFINISHED_DATA.mkdir(mode=0o700)
    if backup["sizeBytes"] > shutil.disk_usage(UNFINISHED_DATA).free:
        size = f"{backup['sizeBytes'] // 2**20}Mi"
        raise Failure(
            "DataDoesNotFit", f"The backup {backup['id']} takes {size}, more than the volume: raise storage.size"
        )
    task.say(f"Restoring the backup {backup['id']}")
    repository.transfer(
        "restore",
        f"--set={backup['id']}",
        "--type=none",
        progress=lambda done: task.say(f"Restoring the backup {backup['id']}: {done}"),
        pg1_path=UNFINISHED_DATA,
    )
    forget_origin()


def _physical(repository: Repository, backup: Json, request: Json, task: Task) -> Json:
    _copy(repository, backup, task)
    replay = Replay(repository, backup, request, task)
    if request.get("standby"):
        replay.until_consistent()
        reached = "to follow its archive"
    else:
        if request.get("hold"):
            replay.rehearse()
            task.hold()
        reached = replay.finish(keep_wal=request["kind"] == "fill")
    message = f"Restored the backup {backup['id']} from {repository.location}, {reached}"
    return {"message": message, "backup": backup, "archive": repository.location}


def load_dump(catalog: Catalog, request: Json, task: Task) -> Json:
    if request.get("target"):
        raise Failure("TargetUnreachable", "A logical backup holds one moment, so it takes no target")
    # A wrong passphrase is named here, and would only be garbage later.
    catalog.physical()
    backup = choice.named(catalog, catalog.logical(), request["backup"])
    return {**loader.load(StoredDump(catalog.repository, backup), request, task), "backup": backup}


def restore(request: Json, task: Task) -> Json:
    repository = Repository(request["repository"])
    catalog = Catalog(repository)
    if request.get("ifEmpty") == "initialize" and not catalog.backups():
        initdb(UNFINISHED_DATA, request["initdb"])
        return {"message": f"Made a new database, since {repository.location} holds no backup"}
    repository.patience = 60
    if request.get("logical") or request["backup"].endswith("L"):
        return load_dump(catalog, request, task)
    if request.get("awaitSegment") and catalog.physical():
        _await_segment(catalog, request["awaitSegment"], task)
    first, *fallback = choice.starting_points(catalog, request["backup"], request.get("target", {}))
    try:
        return _physical(repository, first, request, task)
    except Failure as failure:
        if not fallback or failure.cause != "TargetUnreachable":
            raise
    return _physical(repository, fallback[0], request, task)
