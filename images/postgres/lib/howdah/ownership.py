"""One archive has one writer. Clones share a system identifier, so the repository holds a marker that names it."""

import time

from howdah import timelines, volume, wal
from howdah.catalog import Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.paths import WAL
from howdah.repository import OWNER, Repository, remotes

# More than archive_timeout, so a cluster that still takes writes is never silent for this long.
QUIET_SECONDS = 90


def is_mine(marker: Json | None) -> bool:
    return bool(marker) and marker["uid"] == remotes()["cluster"]["uid"]


def conflict(repository: Repository, marker: Json, why: str = "") -> Failure:
    owner = f"the cluster {marker['namespace']}/{marker['name']} (UID {marker['uid']})"
    return repository.failure("ArchiveConflict", f"it belongs to {owner}{why}, so nothing is written. Use another path")


def verify(repository: Repository) -> None:
    marker = repository.read(OWNER)
    if not marker:
        repository.list()
        raise repository.failure("NotClaimed", "it has not been set up yet")
    if not is_mine(marker):
        raise conflict(repository, marker)


def verify_data(repository: Repository) -> None:
    """After an upgrade the archive is still the old data's, until the next claim. Nothing of it may be set aside."""
    if (
        str((Catalog(repository).database or {}).get("system-id"))
        != volume.control_data()["Database system identifier"]
    ):
        raise repository.failure("NotClaimed", "it has not been set up for this data yet")


def _check_takeover(catalog: Catalog, marker: Json, control: dict[str, str]) -> None:
    repository, me = catalog.repository, remotes()["cluster"]
    if (marker["namespace"], marker["name"]) != (me["namespace"], me["name"]):
        raise conflict(repository, marker)
    if marker.get("takenFrom") == me["uid"]:
        raise conflict(repository, marker, ", which has taken it over from this one")
    is_same_data = str((catalog.database or {}).get("system-id")) == control["Database system identifier"]
    if not is_same_data or not repository.described["mayTakeOver"]:
        raise conflict(repository, marker, ", and this cluster was not restored from it")
    archive = catalog.archive()
    theirs = timelines.latest(catalog)
    ours = {wal.timeline_of(file.name): file.read_text() for file in WAL.glob("*.history")}
    history = archive.history(theirs)
    if theirs > max(ours, default=1) or (history and ours.get(theirs, history) != history):
        raise conflict(repository, marker, ", which has moved to a timeline that this data never was on")
    newest = timelines.newest_segment(catalog)
    if newest and time.time() - archive.arrival_of(newest) < QUIET_SECONDS:
        why = f"it is taken over once its former cluster has sent no WAL for {QUIET_SECONDS} s"
        raise repository.failure("AwaitingTakeover", why)


def claim(catalog: Catalog) -> bool:
    """Makes the repository this cluster's, if it may. Tells whether that took any write."""
    repository, marker, control = catalog.repository, catalog.note(OWNER), volume.control_data()
    if not is_mine(marker):
        if marker:
            _check_takeover(catalog, marker, control)
        elif catalog.database:
            raise repository.failure("ArchiveConflict", "it holds an archive that is not Howdah's. Use another path")
        repository.write(OWNER, {**remotes()["cluster"], "takenFrom": marker.get("uid")})
        # S3 has no lock. Of two that claim at once, only the later one finds its marker.
        time.sleep(1)
        verify(repository)
    elif str((catalog.database or {}).get("system-id")) == control["Database system identifier"]:
        return False
    # A restore in place may have brought other data. Its WAL gets a folder of its own, and older backups stay.
    repository.run("stanza-upgrade" if catalog.database else "stanza-create")
    return True
