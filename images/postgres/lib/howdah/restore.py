"""Restores a repository's backup into the unfinished data directory."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from howdah import choice, loader, ownership, prefetch, resumption, timelines
from howdah.catalog import PROGRESS, Catalog
from howdah.dumps import StoredDump
from howdah.estimate import Estimate
from howdah.failure import Failure
from howdah.files import Json
from howdah.initdb import initdb
from howdah.paths import UNFINISHED_DATA
from howdah.replay import Replay
from howdah.repository import OWNER, Repository
from howdah.task import Task

# They tell of the server that the data came from, and would override this one's.
FOREIGN = ["patroni.dynamic.json", "standby.signal", "recovery.signal", "postmaster.opts"]
ARCHIVER_SECONDS = 60
OUTAGE_SECONDS = 600
TARGETS = ("time", "lsn", "xid", "name", "endOfBackup", "timeline")
# The checkpoint of a clean shutdown follows the last segment that is archived.
SHUTDOWN_BYTES = 512
MEMBERS_ROOM = 512 * 2**20


def forget_origin() -> None:
    for name in FOREIGN:
        (UNFINISHED_DATA / name).unlink(missing_ok=True)
    (UNFINISHED_DATA / "postgresql.auto.conf").write_text("")
    UNFINISHED_DATA.chmod(0o700)


def _await_segment(catalog: Catalog, segment: str, task: Task) -> bool:
    task.say("Waiting for the latest commits to reach the archive")
    archived, deadline = None, 0
    while (now_archived := (catalog.repository.read(PROGRESS) or {}).get("wal", "")) < segment:
        if now_archived != archived:
            archived, deadline = now_archived, time.monotonic() + ARCHIVER_SECONDS
            task.say(f"Waiting for the archive, which is at {archived or 'its start'}, to reach {segment}")
        if time.monotonic() > deadline:
            return catalog.archive().has(segment)
        time.sleep(0.5)
    return True


def _shares_a_members_disk() -> bool:
    """On a host, unless this is a member that is filling itself."""
    return "etcd3" in json.loads(os.environ["HOWDAH_PATRONI"]) and "." in os.environ["HOWDAH_POD"]


def _check_room(backup: Json) -> None:
    there = sum(file.stat().st_blocks * 512 for file in UNFINISHED_DATA.rglob("*") if file.is_file())
    size, free = f"{backup['sizeBytes'] // 2**20}Mi", shutil.disk_usage(UNFINISHED_DATA).free + there
    if _shares_a_members_disk() and backup["sizeBytes"] * 1.25 + MEMBERS_ROOM > free:
        raise Failure("DataDoesNotFit", f"The backup {backup['id']} takes {size}, and would crowd the host's disk")
    if backup["sizeBytes"] > free:
        raise Failure(
            "DataDoesNotFit", f"The backup {backup['id']} takes {size}, more than the volume: raise storage.size"
        )


def _copy(repository: Repository, backup: Json, jobs: int, task: Task) -> None:
    """Goes on through an outage of the repository."""
    estimate, furthest, moved_at = Estimate(), 0.0, time.monotonic()

    def progress(share: float) -> None:
        nonlocal furthest, moved_at
        if share > furthest:
            furthest, moved_at = share, time.monotonic()
            task.say(f"Restoring the backup {backup['id']}: {estimate.at(share)}")

    task.say(f"Restoring the backup {backup['id']}")
    while True:
        has_files = resumption.begin_copy()
        _check_room(backup)
        try:
            # Its recovery settings are thrown away. Without a timeline it refuses a backup that the latest left behind.
            arguments = [f"--set={backup['id']}", "--target-timeline=current", *(["--delta"] if has_files else [])]
            repository.transfer("restore", *arguments, progress=progress, pg1_path=UNFINISHED_DATA, process_max=jobs)
            return forget_origin()
        except Failure as failure:
            if failure.cause != "Unreachable" or time.monotonic() - moved_at > OUTAGE_SECONDS:
                raise
            time.sleep(1)


@contextmanager
def replaying(catalog: Catalog, backup: Json, request: Json, task: Task, strays: timelines.Strays) -> Iterator[Replay]:
    """Brings the backup's files, unless an earlier attempt was cut short while it replayed onto them."""
    repository, target = catalog.repository, request.get("target", {})
    timeline = choice.timeline_for(catalog.archive(backup["archive"]), backup, target, strays)
    plan = {"archive": repository.location, "backup": backup["id"], "target": target, "timeline": timeline}
    # What was fetched ahead is not synced to the disk.
    prefetch.end()
    if not resumption.may_go_on_replaying(plan):
        _copy(repository, backup, request.get("jobs", 2), task)
    resumption.begin_replay(plan)
    try:
        yield Replay(repository, backup, request, task, strays)
    except Failure as failure:
        if failure.cause != "Unreachable":
            resumption.end_replay()
        raise
    resumption.end_replay()


def _is_own_archive(catalog: Catalog, backup: Json, request: Json) -> bool:
    """In place, from where the data that is being replaced sends its WAL."""
    return request.get("hold") and ownership.is_mine(catalog.note(OWNER)) and backup["archive"] == catalog.archive_name


def _served_timeline(catalog: Catalog, request: Json) -> int | None:
    """The operator knows which one the cluster is on, which says nothing of another's archive or of other data."""
    served = request.get("served")
    is_same_data = served and served["systemID"] == str((catalog.database or {}).get("system-id"))
    return served["timeline"] if is_same_data and ownership.is_mine(catalog.note(OWNER)) else None


def _unarchived(what: str) -> Failure:
    remedy = "Mend the archiving, or accept their loss by giving a target, such as the time recoverableTo"
    return Failure("NotArchived", f"{what} did not reach the archive, and would be lost. {remedy}")


def _physical(catalog: Catalog, backup: Json, request: Json, task: Task, strays: timelines.Strays) -> Json:
    repository, is_own = catalog.repository, _is_own_archive(catalog, backup, request)
    wants_all = is_own and not any(request.get("target", {}).get(each) for each in TARGETS)
    if (
        is_own
        and "awaitSegment" in request
        and not _await_segment(catalog, request["awaitSegment"], task)
        and wants_all
    ):
        raise _unarchived("The latest commits")
    result = {"backup": backup, "archive": repository.location}
    restored = f"Restored the backup {backup['id']} from {repository.location}"
    stopped = {}
    with replaying(catalog, backup, request, task, strays) as replay:
        if request.get("standby"):
            replay.until_consistent()
            return {**result, "message": f"{restored}, to follow its archive"}
        if request.get("hold"):
            replay.rehearse()
            stopped = task.hold()
        reached = replay.finish(keep_wal=request["kind"] == "fill", used_timeline=stopped.get("timeline", 0))
    warnings = replay.passed_over() + replay.unfinished_end() + replay.warnings()
    if wants_all and stopped.get("lsn", 0) > replay.end() + SHUTDOWN_BYTES:
        if stopped.get("wasServing"):
            raise _unarchived("The commits before the instances stopped")
        warnings.append("The last primary had WAL that never reached the archive, so its last commits may be missing")
    return {**result, "message": f"{restored}, {reached}", "warnings": warnings}


def load_dump(catalog: Catalog, request: Json, task: Task) -> Json:
    if request.get("target"):
        raise Failure("TargetUnreachable", "A logical backup holds one moment, so it takes no target")
    # A wrong passphrase is named here, and would only be garbage later.
    catalog.physical()
    backup = choice.named(catalog, catalog.logical(), request["backup"])
    return {**loader.load(StoredDump(catalog.repository, backup), request, task), "backup": backup}


def is_physical(request: Json) -> bool:
    return "backup" in request and not request.get("logical") and not request["backup"].endswith("L")


def restore(request: Json, task: Task) -> Json:
    repository = Repository(request["repository"])
    catalog = Catalog(repository)
    if request.get("ifEmpty") == "initialize" and catalog.is_empty():
        resumption.start_anew()
        initdb(UNFINISHED_DATA, request["initdb"])
        return {"message": f"Made a new database, since {repository.location} holds no backup"}
    repository.patience = 60
    if not is_physical(request):
        return load_dump(catalog, request, task)
    strays = timelines.strays(catalog, _served_timeline(catalog, request))
    first, *fallback = choice.starting_points(catalog, request["backup"], request.get("target", {}), strays)
    try:
        return _physical(catalog, first, request, task, strays)
    except Failure as failure:
        if not fallback or failure.cause != "TargetUnreachable":
            raise
    return _physical(catalog, fallback[0], request, task, strays)
