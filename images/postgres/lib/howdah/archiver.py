"""PostgreSQL's archive_command: sends WAL to every repository."""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from howdah import ownership, stray_wal, wal
from howdah.catalog import GAP, PROGRESS, Catalog
from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.paths import DATA, WAL
from howdah.repository import Repository, remotes

# A shutdown waits for the archiver, so a repository that has just failed is not asked again at once.
REST_SECONDS = 10
PROGRESS_SECONDS = 30
MOST_AHEAD = 64


def queue() -> list[str]:
    return sorted(file.stem for file in (WAL / "archive_status").glob("*.ready"))


class Courier:
    """Delivers to one repository, and remembers how that went."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = repository.home / "archiver.json"
        self.state: Json = read_json(self._file)

    def remember(self, **changes: object) -> None:
        self.state.update(changes)
        write_json(self._file, self.state)

    def deliver(self, names: list[str]) -> bool:
        names = [name for name in names if name not in self.state.get("sent", [])][:MOST_AHEAD]
        if not names:
            return True
        if time.time() - self.state.get("failedAt", 0) < REST_SECONDS:
            return False
        try:
            ownership.verify(self._repository)
            for name in names:
                self._send(name)
        except Exception as error:
            failure = error if isinstance(error, Failure) else self._repository.failure("RepositoryError", repr(error))
            print(f"howdah: {failure}", file=sys.stderr)
            self.remember(failure=failure.described(), failedAt=time.time())
            return False
        return True

    def _push(self, name: str) -> None:
        if name[:8] != self.state.get("last", "")[:8]:
            stray_wal.admit(self._repository, name)
        try:
            self._repository.run("archive-push", str(WAL / name))
        except Failure as failure:
            # Every promotion within one segment makes one of this name, and no restore reads it.
            if not (name.endswith(".partial") and "different checksum" in str(failure)):
                raise

    def _send(self, name: str) -> None:
        is_segment = wal.SEGMENT.fullmatch(name)
        if is_segment:
            self._close_hole_before(name)
        self._push(name)
        waiting = queue()
        sent = [each for each in self.state.get("sent", []) if each in waiting]
        self.remember(sent=[*sent, name], failure=None, failedAt=0)
        if is_segment:
            self.remember(last=name, dropped=0)
            self._note_progress(name, waiting)

    def _note_progress(self, name: str, waiting: list[str]) -> None:
        """Says up to when the archive is complete, which its last commit cannot."""
        is_last = not any(wal.SEGMENT.fullmatch(each) and each > name for each in waiting)
        # Patroni also sends a former primary's leftovers, while PostgreSQL is down.
        if (DATA / "postmaster.pid").exists() and (
            is_last or time.time() - self.state.get("notedAt", 0) > PROGRESS_SECONDS
        ):
            if stray_wal.has_successor(self._repository, name):
                return
            self._repository.write(PROGRESS, {"wal": name, "closed": (WAL / name).stat().st_mtime})
            self.remember(notedAt=time.time())

    def _close_hole_before(self, name: str) -> None:
        """A primary may die with WAL unsent, which its successor still has. What nobody has is recorded as a gap."""
        size, timeline = (WAL / name).stat().st_size, wal.timeline_of(name)
        start = wal.start_of(name, size)
        if self.state.get("last") == wal.segment_holding(start - 1, timeline, size):
            return
        catalog = Catalog(self._repository)
        archive = catalog.archive()
        for file in WAL.glob("*.history"):
            if file.name not in archive.top:
                self._push(file.name)
        if not archive.newest():
            return
        history = (WAL / wal.history_name(timeline)).read_text() if timeline > 1 else ""
        missing = [name]
        for lsn in range(start - 1, size, -size):
            segment = wal.segment_holding(lsn, wal.timeline_at(lsn, timeline, history), size)
            if archive.has(segment):
                break
            if not (WAL / segment).exists():
                since = int(catalog.note(PROGRESS).get("closed", 0))
                self._repository.write(f"{GAP}{catalog.archive_name}.{missing[-1]}.{since}.{int(time.time())}", {})
                break
            missing.append(segment)
        for segment in reversed(missing[1:]):
            self._push(segment)


def push(name: str) -> bool:
    couriers = [Courier(Repository(described)) for described in remotes().get("repositories", [])]
    with ThreadPoolExecutor() as pool:
        delivered = list(pool.map(lambda courier: courier.deliver([name]), couriers))
        failed = [courier for courier, ok in zip(couriers, delivered, strict=True) if not ok]
        if couriers and not failed:
            return True
        # PostgreSQL offers no later segment until this one is done. The repositories that work need not wait.
        waiting = queue()
        list(pool.map(lambda courier: courier.deliver(waiting), set(couriers) - set(failed)))
    # Serving comes first: once the queue has taken half of the room that there was, its oldest WAL is given up.
    if sum((WAL / each).stat().st_size for each in waiting if (WAL / each).exists()) <= shutil.disk_usage(WAL).free:
        return False
    if not wal.SEGMENT.fullmatch(name):
        return True
    print(f"howdah: dropped {name}, to keep the disk from filling", file=sys.stderr)
    for courier in failed:
        courier.remember(dropped=courier.state.get("dropped", 0) + 1)
    return True
