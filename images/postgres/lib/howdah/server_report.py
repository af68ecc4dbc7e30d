"""What the operator would otherwise poll. Figures are rounded, so that it changes only when they matter."""

import math
import os
import shutil
from pathlib import Path

from howdah.files import Json
from howdah.paths import DATA, WAL, WAL_VOLUME
from howdah.sql import query
from howdah.wal import SEGMENT

FACTS = """
SELECT pg_is_in_recovery(), date_part('epoch', pg_postmaster_start_time()),
  current_setting('howdah.settings_version', true), pg_size_bytes(current_setting('wal_segment_size')),
  ARRAY(SELECT slot_name::text FROM pg_replication_slots AS slot
        WHERE wal_status = 'lost' OR to_jsonb(slot) ->> 'invalidation_reason' IS NOT NULL ORDER BY 1)
"""


def _round_up(value: float, step: int) -> int:
    return math.ceil(value / step) * step


def _percent_used(folder: Path) -> int:
    disk = shutil.disk_usage(folder)
    return _round_up(100 * (disk.total - disk.free) / disk.total, 5)


def _segments() -> int:
    count = sum(1 for name in os.listdir(WAL) if SEGMENT.fullmatch(name))
    return _round_up(count, 2 ** max(count.bit_length() - 4, 0))


def read() -> tuple[Json, bool]:
    """A `serverReport` of the contract without its `catalogs`, and whether the server is a primary."""
    [(is_standby, started_at, settings_version, segment_bytes, lost)] = query(FACTS)
    report = {
        "startedAt": started_at,
        "settingsVersion": settings_version,
        "lostSlots": lost,
        "percentUsed": _percent_used(DATA.parent),
        "walBytes": _segments() * segment_bytes,
    }
    return report | ({"walPercentUsed": _percent_used(WAL_VOLUME)} if WAL_VOLUME.exists() else {}), not is_standby
