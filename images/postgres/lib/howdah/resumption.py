"""Remembers how far a restore has come on this volume, so that the next attempt goes on from there."""

import shutil
import subprocess
from pathlib import Path

from howdah import prefetch, tablespaces, volume, wal
from howdah.files import Json, read_json, sync, write_json
from howdah.paths import DATA, UNFINISHED_DATA

RECORD: Path = DATA.with_name("restoring.json")
IN_RECOVERY: tuple[str, str] = ("in archive recovery", "shut down in recovery")


def _write(record: Json) -> None:
    write_json(RECORD, record)
    sync(RECORD)


def forget() -> None:
    RECORD.unlink(missing_ok=True)


def start_anew() -> None:
    forget()
    prefetch.end()
    shutil.rmtree(UNFINISHED_DATA, ignore_errors=True)
    tablespaces.remove_leftovers()


def begin_copy() -> bool:
    """Tells whether there are files of an earlier attempt, which pgBackRest then compares with the backup's."""
    has_files = RECORD.exists() and any((UNFINISHED_DATA / name).exists() for name in ("backup.manifest", "PG_VERSION"))
    if not has_files:
        start_anew()
        UNFINISHED_DATA.mkdir(mode=0o700)
    (UNFINISHED_DATA / "postmaster.pid").unlink(missing_ok=True)
    _write({})
    return bool(has_files)


def begin_replay(plan: Json) -> None:
    _write({"replaying": plan})


def end_replay() -> None:
    """The data may change from here on, so another attempt compares its files again."""
    _write({})


def may_go_on_replaying(plan: Json) -> bool:
    """Only to the same target on the same timeline, and only if that was not reached."""
    if read_json(RECORD).get("replaying") != plan:
        return False
    try:
        state = volume.control_data(UNFINISHED_DATA)["Database cluster state"]
    except subprocess.CalledProcessError:
        return False
    later = [file for file in UNFINISHED_DATA.glob("pg_wal/*.history") if wal.timeline_of(file.name) > plan["timeline"]]
    # An empty one only keeps its number from being taken.
    if state not in IN_RECOVERY or any(file.stat().st_size for file in later):
        return False
    for file in later:
        file.unlink()
    return True
