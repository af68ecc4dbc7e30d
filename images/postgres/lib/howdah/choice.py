"""Which backup a restore starts from, and which timeline it follows."""

import os
from datetime import UTC, datetime

from howdah import timelines, wal
from howdah.catalog import Archive, Catalog
from howdah.failure import Failure
from howdah.files import Json


def in_words(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def named(catalog: Catalog, backups: list[Json], wanted: str) -> Json:
    ids = [each["id"] for each in backups]
    if not ids:
        raise catalog.repository.failure("NoBackup", "it holds no backup of that kind")
    if wanted in ("latest", "oldest"):
        return backups[-1 if wanted == "latest" else 0]
    if wanted not in ids:
        raise catalog.repository.failure("NoBackup", f"it has no backup {wanted}. The newest are {', '.join(ids[-5:])}")
    return backups[ids.index(wanted)]


def own_timeline(backup: Json) -> int:
    return wal.timeline_of(backup["walTo"])


def leads_to(backup: Json, timeline: int, history: str) -> bool:
    return wal.timeline_at(wal.parse_lsn(backup["endLSN"]) - 1, timeline, history) == own_timeline(backup)


def timeline_for(archive: Archive, backup: Json, target: Json, strays: timelines.Strays) -> int:
    wanted = target.get("timeline", "latest")
    if wanted == "current" or target.get("endOfBackup"):
        return own_timeline(backup)
    candidates = timelines.served(archive, strays) if wanted == "latest" else archive.timelines()
    for timeline in sorted({*candidates, own_timeline(backup)}, reverse=True):
        if wanted in ("latest", timeline) and leads_to(backup, timeline, archive.history(timeline)):
            return timeline
    raise Failure("TargetUnreachable", f"The backup {backup['id']} does not lead to timeline {wanted}")


def _precedes(backup: Json, target: Json) -> bool:
    if "time" in target:
        return backup["finished"] < datetime.fromisoformat(target["time"]).timestamp()
    return "lsn" not in target or wal.parse_lsn(backup["endLSN"]) <= wal.parse_lsn(target["lsn"])


def _on_the_timeline(catalog: Catalog, backups: list[Json], target: Json, strays: timelines.Strays) -> list[Json]:
    """A restore in place leaves a timeline behind, and with it the backups taken after the fork."""
    wanted = target.get("timeline", "latest")
    if wanted == "current":
        return backups
    archive = catalog.archive(backups[-1]["archive"])
    timeline = max([*timelines.served(archive, strays), own_timeline(backups[-1])]) if wanted == "latest" else wanted
    history = archive.history(timeline)
    found = [
        each for each in backups if each["archive"] == backups[-1]["archive"] and leads_to(each, timeline, history)
    ]
    if not found and wanted != "latest":
        raise Failure("TargetUnreachable", f"No backup leads to timeline {wanted}")
    return found or backups


def _of_the_data_then(backups: list[Json], target: Json) -> list[Json]:
    """After an upgrade, an earlier time is in the archive of the version before."""
    early = [each for each in backups if _precedes(each, target)] if "time" in target else []
    return [each for each in backups if each["archive"] == early[-1]["archive"]] if early else backups


def starting_points(catalog: Catalog, wanted: str, target: Json, strays: timelines.Strays) -> list[Json]:
    """The backups to try, in order."""
    backups = catalog.physical()
    chosen = [named(catalog, backups, wanted)]
    if wanted == "latest":
        chosen = _on_the_timeline(catalog, _of_the_data_then(backups, target), target, strays)
    early = [each for each in chosen if _precedes(each, target)]
    if not early:
        first = chosen[0]
        end = f"{in_words(first['finished'])}, LSN {first['endLSN']}"
        raise Failure("TargetUnreachable", f"The target is before the end of the backup {first['id']}, at {end}")
    if early[-1]["version"] != int(os.environ["PG_MAJOR"]):
        found = f"The backup {early[-1]['id']} is of PostgreSQL {early[-1]['version']}"
        raise Failure("WrongVersion", f"{found}, but spec.version is {os.environ['PG_MAJOR']}")
    # Only a replay shows where a name or a transaction lies. If not after the newest backup, it is after the oldest.
    is_unplaced = "name" in target or "xid" in target
    return [early[-1], early[0]] if is_unplaced and len(early) > 1 else [early[-1]]
