"""Keeps a timeline that the cluster did not serve out of the archive, and out of the way of one that it does."""

import hashlib
from contextlib import suppress

from howdah import wal
from howdah.catalog import PROGRESS, STRAY, Catalog
from howdah.paths import LOOPBACK, PATRONI_PORT, WAL
from howdah.repository import STANZA, Repository


def _is_replica() -> bool:
    """By Patroni's word. With Patroni stopped, whoever runs the server by hand decides."""
    # Most segments never come here, and need not wait for these.
    import http.client

    from howdah.tls import as_member

    with suppress(ConnectionRefusedError):
        api = http.client.HTTPSConnection(LOOPBACK, PATRONI_PORT, context=as_member(), timeout=8)
        api.request("GET", "/leader")
        return api.getresponse().status != http.client.OK
    return False


def _is_ours(stored_name: str) -> bool:
    """pgBackRest names a segment by its checksum."""
    name, _, suffix = stored_name.partition("-")
    if not (WAL / name).exists():
        return False
    size = (WAL / name).stat().st_size
    _, fork = wal.forks((WAL / wal.history_name(wal.timeline_of(name))).read_text())[-1]
    # It ends before our timeline begins: pg_rewind leaves the stray one's first segment behind.
    if wal.start_of(name, size) + size <= wal.parse_lsn(fork):
        return False
    with (WAL / name).open("rb") as segment:
        return suffix.startswith(hashlib.file_digest(segment, "sha1").hexdigest())


def _copy(repository: Repository, source: str, target: str) -> None:
    if (stored := repository.run("repo-get", "--raw", source)) is not None:
        repository.run("repo-put", "--raw", target, given=stored)


def _set_aside(catalog: Catalog, timeline: int) -> None:
    """Another timeline of this number is there. Its segments would be taken for ours, and keep ours out."""
    repository, archive = catalog.repository, f"archive/{STANZA}/{catalog.archive_name}"
    aside, history = f"{STRAY}wal/{catalog.archive_name}", wal.history_name(timeline)
    if catalog.archive().history(timeline) not in ("", (WAL / history).read_text()):
        _copy(repository, f"{archive}/{history}", f"{aside}/{history}")
    # That one was served after all, and a backup needs it.
    if any(
        each["archive"] == catalog.archive_name and wal.timeline_of(each["walTo"]) == timeline
        for each in catalog.physical()
    ):
        return
    for folder in catalog.archive().top:
        if "." in folder or wal.timeline_of(folder) != timeline:
            continue
        for name in repository.list(f"{archive}/{folder}"):
            if not _is_ours(name):
                _copy(repository, f"{archive}/{folder}/{name}", f"{aside}/{name}")
                repository.remove(f"{archive}/{folder}/{name}")


def has_successor(repository: Repository, segment: str) -> bool:
    """A primary that was frozen runs on for a moment. Were its WAL the newest, its successor's would look stray."""
    newest = (repository.read(PROGRESS) or {}).get("wal", segment)
    return bool(wal.timeline_of(newest) > wal.timeline_of(segment)) and _is_replica()


def admit(repository: Repository, name: str) -> None:
    """For a file of a timeline that this member has yet to archive any segment of. Raises if it must stay out."""
    timeline = wal.timeline_of(name)
    history = WAL / wal.history_name(timeline)
    if not history.exists():
        return
    catalog = Catalog(repository)
    # Such as a former primary's leftovers.
    is_archived_timeline = catalog.archive().history(timeline) == history.read_text()
    if is_archived_timeline and name != history.name:
        return
    if _is_replica():
        repository.write(f"{STRAY}{catalog.archive_name}.{timeline}", {})
        raise repository.failure("StrayTimeline", f"timeline {timeline} stays out, since this member is not the leader")
    if name == history.name and history == max(WAL.glob("*.history")):
        _set_aside(catalog, timeline)
