"""Moves pg_wal onto the WAL volume, and leaves a link. Every way to make a data directory gives it one of its own."""

import shutil
import subprocess
from pathlib import Path

from howdah.files import sync
from howdah.paths import DATA, LEFTOVERS, WAL, WAL_VOLUME

TARGET: Path = WAL_VOLUME / "pg_wal"
# It exists only once the copy is whole.
MOVED: Path = DATA.with_name("moved-wal")


def finish_move() -> None:
    """A crash may have come between the rename and the link."""
    if not MOVED.exists():
        return
    if DATA.exists() and not WAL.is_symlink() and not WAL.exists():
        WAL.symlink_to(TARGET)
        sync(DATA)
    shutil.rmtree(DATA.with_name(LEFTOVERS.name), ignore_errors=True)
    shutil.rmtree(MOVED)


def move() -> None:
    """Only while nothing uses the data. Whatever the volume holds by then belongs to data that is gone."""
    if not WAL_VOLUME.exists() or WAL.is_symlink() or not WAL.exists():
        return
    for source, target in ((WAL, TARGET), (DATA.with_name(LEFTOVERS.name), LEFTOVERS)):
        shutil.rmtree(target, ignore_errors=True)
        if source.exists():
            try:
                subprocess.run(["cp", "--archive", source, target], check=True, capture_output=True, text=True)
            except subprocess.CalledProcessError as error:
                shutil.rmtree(target, ignore_errors=True)
                why = error.stderr.strip().rpartition(": ")[2]
                raise SystemExit(
                    f"howdah: the WAL cannot be moved to its volume: {why}. Raise walStorage.size"
                ) from None
    subprocess.run(["sync", "--file-system", WAL_VOLUME], check=True)
    WAL.rename(MOVED)
    finish_move()
    print("howdah: the WAL is now on its own volume", flush=True)
