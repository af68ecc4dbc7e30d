"""Notices a volume that something else is filling while its pod waits, as a backup tool may."""

import time

from howdah import volume
from howdah.paths import DATA, FILLED, UPGRADE

QUIET_SECONDS = 30


def is_filled_by_howdah() -> bool:
    """Its data then appears whole. An upgrade's comes from another pod."""
    return FILLED.exists() or UPGRADE.exists()


class OutsideFill:
    def __init__(self) -> None:
        self._files: object = None
        self._changed_at: float | None = None

    def is_under_way(self) -> bool:
        """Half of a data directory can look whole, so it counts only once it has stopped changing."""
        if volume.is_empty():
            self._files = []
            return False
        if is_filled_by_howdah():
            return False
        files = [(file, file.lstat().st_size, file.lstat().st_ctime_ns) for file in DATA.rglob("*")]
        if self._files is not None and files != self._files:
            self._changed_at = time.monotonic()
        self._files = files
        return self._changed_at is not None and time.monotonic() - self._changed_at < QUIET_SECONDS
