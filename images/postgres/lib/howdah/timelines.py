"""Tells the timelines that a cluster served from stray ones, which a replica starts when it is promoted by hand."""

from collections.abc import Iterator
from typing import NamedTuple

from howdah import wal
from howdah.catalog import PROGRESS, Archive, Catalog
from howdah.files import Json

# Each with its history, since the cluster's own next timeline may get the same number.
Strays = dict[int, str]

# The usual size comes first.
SEGMENT_SIZES: list[int] = [2**24, *(2**power for power in range(20, 31))]


class Write(NamedTuple):
    """A running primary wrote this position at this time."""

    time: float
    timeline: int
    lsn: int


def _segment_bytes(backups: list[Json]) -> int:
    """The repository does not state it, but each backup names the segment that holds its end."""

    def fits(size: int) -> bool:
        return all(0 <= wal.parse_lsn(each["endLSN"]) - wal.start_of(each["walTo"], size) <= size for each in backups)

    return next(filter(fits, SEGMENT_SIZES), SEGMENT_SIZES[0])


def _known_writes(catalog: Catalog, archive: Archive) -> Iterator[Write]:
    """Not every segment counts: a former primary sends its leftovers after its successor has begun."""
    backups = [each for each in catalog.physical() if each["archive"] == catalog.archive_name]
    for backup in backups[-1:]:
        if archive.has(segment := backup["walTo"]):
            yield Write(archive.arrival_of(segment), wal.timeline_of(segment), wal.parse_lsn(backup["endLSN"]) - 1)
    progress = catalog.note(PROGRESS)
    if progress and archive.has(segment := progress["wal"]):
        size = _segment_bytes(backups)
        yield Write(progress["closed"], wal.timeline_of(segment), wal.start_of(segment, size) + size - 1)


def strays(catalog: Catalog, served_timeline: int | None = None) -> Strays:
    """Those above the one that is served. If nobody says which that is, those that an older timeline has outlived."""
    archive = catalog.archive()
    last = None if served_timeline else max(_known_writes(catalog, archive), default=None)
    floor = served_timeline or (last and last.timeline)
    above = {each: archive.history(each) for each in archive.timelines() if floor and each > floor}
    if not last:
        return above
    return {
        timeline: history
        for timeline, history in above.items()
        if archive.top.get(wal.history_name(timeline), {}).get("time", 0) <= last.time
        and wal.timeline_at(last.lsn, timeline, history) != last.timeline
    }


def served(archive: Archive, known_strays: Strays) -> list[int]:
    return [
        each for each in archive.timelines() if each not in known_strays or known_strays[each] != archive.history(each)
    ]


def latest(catalog: Catalog) -> int:
    """Zero for an archive with no WAL."""
    return max(served(catalog.archive(), strays(catalog)), default=0)


def newest_segment(catalog: Catalog) -> str | None:
    archive = catalog.archive()
    newest: Iterator[str | None] = map(archive.newest, reversed(served(archive, strays(catalog))))
    return next(filter(None, newest), None)
