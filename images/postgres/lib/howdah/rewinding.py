"""A rewind that ends half way leaves a mix of two copies, which PostgreSQL would start and Patroni might promote."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from howdah.files import sync
from howdah.paths import DATA, REWINDING

CONTROL = DATA / "global" / "pg_control"


def _is_half_rewound() -> bool:
    """pg_rewind writes the control file last, and PostgreSQL writes it at each start."""
    if not CONTROL.exists() or CONTROL.stat().st_mtime_ns > REWINDING.stat().st_mtime_ns:
        return False
    return bool(subprocess.check_output(["find", DATA / "base", "-newer", REWINDING, "-print", "-quit"]))


def disable_if_half_rewound() -> None:
    """Without its control file the data is unreadable to all, so the operator rebuilds the instance."""
    if not REWINDING.exists():
        return
    if _is_half_rewound():
        print("CRITICAL: a rewind ended half way, so this data directory is not started again", flush=True)
        CONTROL.rename(CONTROL.with_suffix(".old"))
        sync(CONTROL.parent)
    REWINDING.unlink()


@contextmanager
def rewinding() -> Iterator[None]:
    REWINDING.touch()
    sync(REWINDING.parent)
    try:
        yield
    finally:
        disable_if_half_rewound()
