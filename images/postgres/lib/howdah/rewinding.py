"""A rewind that ends half way leaves a mix of two copies, which PostgreSQL would start and Patroni might promote."""

import subprocess

from howdah.files import sync
from howdah.paths import DATA, REWINDING


def note_start() -> None:
    REWINDING.touch()
    sync(REWINDING.parent)


def is_half_rewound() -> bool:
    """pg_rewind writes the control file last, and PostgreSQL writes it at each start."""
    control = DATA / "global" / "pg_control"
    if not REWINDING.exists() or not control.exists() or control.stat().st_mtime_ns > REWINDING.stat().st_mtime_ns:
        return False
    return bool(subprocess.check_output(["find", DATA / "base", "-newer", REWINDING, "-print", "-quit"], text=True))


def clear_marker() -> bool:
    """Says whether the data may be used. The marker stays if the rewind ended half way."""
    if is_half_rewound():
        print("CRITICAL: a rewind ended half way, so this data directory is not started again", flush=True)
        return False
    REWINDING.unlink(missing_ok=True)
    return True
