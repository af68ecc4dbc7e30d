"""A primary may go with WAL unsent. What its successor does not have either is recorded as a gap, until it arrives."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import batched
from pathlib import Path

from howdah import wal
from howdah.catalog import GAP, PROGRESS, Archive, Catalog
from howdah.paths import WAL
from howdah.repository import Repository

COPIES_AT_ONCE = 8
RECENT_SECONDS = 2 * 3600


def _segments_before(segment: str, history: str, size: int) -> Iterator[str]:
    """Newest first."""
    for lsn in range(wal.start_of(segment, size) - 1, size, -size):
        yield wal.segment_holding(lsn, wal.timeline_at(lsn, wal.timeline_of(segment), history), size)


def _leads_to(earlier: str, segment: str, history: str, size: int) -> bool:
    end = wal.start_of(earlier, size) + size - 1
    is_on_the_way = wal.timeline_at(end, wal.timeline_of(segment), history) == wal.timeline_of(earlier)
    return bool(is_on_the_way and end < wal.start_of(segment, size))


def _find(archive: Archive, segment: str, history: str, size: int, whole_to: str | None) -> tuple[list[str], str]:
    """What the archive lacks and this volume has, and the segment after the newest that both lack, if there is one.

    Segments arrive out of order, so one that is there says nothing of those before it.
    """
    missing: list[str] = []
    later = segment
    for earlier in _segments_before(segment, history, size):
        if earlier == whole_to or (not whole_to and archive.has(earlier)):
            break
        if not archive.has(earlier):
            if not (WAL / earlier).exists():
                return missing, later
            missing.append(earlier)
        later = earlier
    return missing, ""


def _send_copies(names: list[str], send: Callable[[list[Path]], None]) -> None:
    """Nothing keeps PostgreSQL from recycling these. It renames a segment before it writes over it."""
    for some in batched(names, COPIES_AT_ONCE, strict=False):
        with tempfile.TemporaryDirectory() as folder:
            for name in some:
                with suppress(FileNotFoundError):
                    shutil.copyfile(WAL / name, Path(folder, name))
            if whole := [Path(folder, name) for name in some if (WAL / name).exists()]:
                send(whole)


def close_before(repository: Repository, segment: Path, send: Callable[[list[Path]], None]) -> None:
    size, timeline = segment.stat().st_size, wal.timeline_of(segment.name)
    catalog = Catalog(repository)
    archive, progress = catalog.archive(), catalog.note(PROGRESS)
    for file in sorted(WAL.glob("*.history")):
        if file.name not in archive.top:
            send([file])
    if not archive.newest() or not (progress or catalog.physical()):
        return
    history = (WAL / wal.history_name(timeline)).read_text() if timeline > 1 else ""
    whole_to = progress["wal"] if progress and _leads_to(progress["wal"], segment.name, history, size) else None
    # Newest first, since the former primary may be sending the oldest.
    while (found := _find(archive, segment.name, history, size, whole_to))[0]:
        _send_copies(found[0], send)
        archive = catalog.archive()
    resumes_at = found[1]
    if resumes_at and all(gap["resumesAt"] != resumes_at for gap in catalog.gaps()):
        times = f"{int(progress.get('closed', 0))}.{int(time.time())}"
        repository.write(f"{GAP}{catalog.archive_name}.{resumes_at}.{times}", {"after": whole_to})
        forget_filled_gaps(repository, size)


def has_recent_gap(catalog: Catalog) -> bool:
    """A former primary that has yet to rejoin may be filling it, and does not know of it."""
    return any(time.time() - gap["to"] < RECENT_SECONDS for gap in catalog.gaps())


def forget_filled_gaps(repository: Repository, size: int) -> None:
    catalog = Catalog(repository)
    for gap in catalog.gaps():
        name = f"{GAP}{catalog.archive_name}.{gap['resumesAt']}.{gap['from']}.{gap['to']}"
        if not (after := catalog.note(name).get("after")):
            continue
        archive = catalog.archive()
        for earlier in _segments_before(gap["resumesAt"], archive.history(wal.timeline_of(gap["resumesAt"])), size):
            if earlier == after:
                repository.remove(name)
            if earlier == after or not archive.has(earlier):
                break
