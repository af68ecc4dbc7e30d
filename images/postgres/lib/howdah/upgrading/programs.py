"""The old version's programs, which the operator has had the old image copy to the volume."""

import os
import subprocess
from pathlib import Path

from howdah.failure import Failure
from howdah.paths import UPGRADE

ROOT: Path = UPGRADE / "programs"
LIBRARIES: Path = ROOT / "libraries"


def old_programs(version: int) -> Path:
    """Makes them runnable, and gives their directory. Where both images have a library, this one's is used."""
    if not (UPGRADE / "programs-copied").exists():
        raise Failure("UpgradeFailed", f"The programs of PostgreSQL {version} are missing from the new volume")
    known = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True).stdout.split()
    for name in set(os.listdir(LIBRARIES)).intersection(known):
        (LIBRARIES / name).unlink()
    os.environ["LD_LIBRARY_PATH"] = str(LIBRARIES)
    return ROOT / f"usr/lib/postgresql/{version}/bin"


def new_programs() -> Path:
    return Path(f"/usr/lib/postgresql/{os.environ['PG_MAJOR']}/bin")
