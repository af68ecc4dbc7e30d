"""Tablespaces that a user has made in directories on the data volume, beside the data directory."""

import re
import shutil
from pathlib import Path

from howdah.paths import DATA, INCOMING_DATA, UNFINISHED_DATA


def make_missing_directory(log: str) -> bool:
    """Replaying CREATE TABLESPACE needs its directory. Tells whether that is what stopped the server, and is mended."""
    found = re.search(r'FATAL:  directory "(.*)" does not exist', log)
    directory = found and Path(found[1]).resolve()
    if (
        not directory
        or directory.exists()
        or not directory.is_relative_to(DATA.parent)
        or directory.is_relative_to(DATA)
    ):
        return False
    directory.mkdir(mode=0o700, parents=True)
    return True


def remove_leftovers() -> None:
    """Those of a copy that was cut short. The next copy wants their directories empty."""
    if DATA.exists() and any(DATA.iterdir()):
        return
    for directory in DATA.parent.iterdir():
        if directory not in (UNFINISHED_DATA, INCOMING_DATA):
            for files in list(directory.glob("**/PG_[0-9][0-9]_[0-9]*/")):
                shutil.rmtree(files)
