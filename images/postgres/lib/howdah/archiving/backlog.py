"""The WAL that waits on this volume."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from howdah import wal
from howdah.paths import LEFTOVERS, REWINDING, WAL, WAL_DISK

STATUS: Path = WAL / "archive_status"
# A volume grows when it is 70% full, so that comes first.
RESERVED_SHARE = 0.15
LEAST_RESERVED_BYTES = 128 * 2**20


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


def ready() -> list[str]:
    # A rewind copies the primary's marks, long before their segments. The member's own were set aside first.
    if REWINDING.exists():
        return []
    return sorted(name.removesuffix(".ready") for name in _names_in(STATUS) if name.endswith(".ready"))


def leftovers() -> list[str]:
    return sorted(filter(wal.SEGMENT.fullmatch, _names_in(LEFTOVERS)))


def files() -> list[Path]:
    """Oldest first. A crash can leave the mark of a file that is gone."""
    present = set(_names_in(WAL))
    return [*(LEFTOVERS / name for name in leftovers()), *(WAL / name for name in ready() if name in present)]


def is_segment(file: Path) -> bool:
    return bool(wal.SEGMENT.fullmatch(file.name))


def bytes_of(waiting: list[Path]) -> int:
    segments = list(filter(is_segment, waiting))
    for segment in reversed(segments):
        with suppress(FileNotFoundError):
            return segment.stat().st_size * len(segments)
    return 0


def release(file: Path) -> None:
    """Lets it leave the volume, whether or not PostgreSQL has asked for it."""
    with suppress(FileNotFoundError):
        if file.parent == LEFTOVERS:
            file.unlink()
        else:
            (STATUS / f"{file.name}.ready").rename(STATUS / f"{file.name}.done")


def room_for(backlog_bytes: int) -> int:
    """How much more a backlog may grow. It may take half of what was free, and all that is not reserved."""
    disk = shutil.disk_usage(WAL_DISK)
    reserved = max(int(disk.total * RESERVED_SHARE), LEAST_RESERVED_BYTES)
    return max(disk.free - reserved, (disk.free - backlog_bytes) // 2)
