"""What a former primary has yet to archive. A standby would recycle it, and a rewind would delete it."""

import shutil
from pathlib import Path

from howdah import volume, wal
from howdah.archiving import backlog, client
from howdah.catalog import PROGRESS, STRAY, Catalog
from howdah.files import sync
from howdah.paths import LEFTOVERS, WAL
from howdah.repository import Repository, remotes


def _copy(file: Path) -> None:
    draft = LEFTOVERS / "draft"
    try:
        shutil.copyfile(file, draft)
        sync(draft)
        draft.rename(LEFTOVERS / file.name)
    finally:
        draft.unlink(missing_ok=True)


def set_aside() -> None:
    """Takes it out of PostgreSQL's reach, and has the archiver send it from there."""
    waiting = [file for file in backlog.files() if file.parent == WAL]
    repositories = remotes().get("repositories")
    if not waiting or not repositories:
        return
    LEFTOVERS.mkdir(exist_ok=True)
    first_needed = volume.control_data()["Latest checkpoint's REDO WAL file"]
    segments = list(filter(backlog.is_segment, waiting))
    histories = {WAL / wal.history_name(wal.timeline_of(file.name)) for file in segments} - {WAL / wal.history_name(1)}
    for file in (*histories, *segments):
        try:
            if backlog.is_segment(file) and file.name[8:] < first_needed[8:]:
                file.rename(LEFTOVERS / file.name)
            else:
                _copy(file)
        except OSError as error:
            # The member then follows no other, until the archiver has sent it from where it is.
            if any(each.get("whenBehind") == "keep" for each in repositories):
                client.ask("moved")
                raise
            print(f"howdah: dropped {file.name}, which the successor may still have: {error.strerror}", flush=True)
    sync(LEFTOVERS)
    for file in waiting:
        if file.exists():
            backlog.release(file)
        else:
            (backlog.STATUS / f"{file.name}.ready").unlink(missing_ok=True)
    client.ask("moved")


def belongs_in(repository: Repository, timeline: int) -> bool:
    """False for a timeline that the cluster never served. Raises until the archive tells."""
    history = LEFTOVERS / wal.history_name(timeline)
    if not history.exists():
        return True
    catalog = Catalog(repository)
    # The primary sends every history before it notes any progress.
    closed = catalog.note(PROGRESS).get("closed", 0)
    if archived := catalog.archive().history(timeline):
        return bool(archived == history.read_text())
    if closed <= history.stat().st_mtime:
        raise repository.failure("StrayTimeline", f"timeline {timeline} stays out, until the primary sends its history")
    repository.write(f"{STRAY}{catalog.archive_name}.{timeline}", {})
    return False
