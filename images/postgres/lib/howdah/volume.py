"""Reads what a volume holds, without changing it."""

import os
import re
import subprocess
import sys
from collections import deque
from pathlib import Path
from typing import Any

from howdah.paths import DATA, WAL
from howdah.rewinding import is_half_rewound
from howdah.wal import SEGMENT, forks, format_lsn, history_name, parse_lsn, segment_holding, start_of, timeline_of


def control_data(directory: Path = DATA) -> dict[str, str]:
    output = subprocess.run(["pg_controldata", directory], capture_output=True, text=True, check=True).stdout
    return {key: value.strip() for key, _, value in (line.partition(":") for line in output.splitlines())}


def is_begun(segment: str) -> bool:
    """A recycled segment has the position of its former life in its first page."""
    try:
        with (WAL / segment).open("rb") as file:
            return int.from_bytes(file.read(16)[8:], sys.byteorder) == start_of(segment, file.seek(0, os.SEEK_END))
    except FileNotFoundError:
        return False


def _last_record(start: str, first: str, newest: str, *options: str) -> str | None:
    command = ["pg_waldump", f"--path={WAL}", f"--start={start}", *options, first, newest]
    # It always ends in an error, at the first record that is not there.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as dump:
        last = deque((line for line in dump.stdout or [] if line.startswith(b"rmgr:")), maxlen=1)
    found = re.search(rb"lsn: ([0-9A-F]+/[0-9A-F]+)", last[0]) if last else None
    return found[1].decode() if found else None


def _last_record_near_end(start: str, timeline: int, size: int, newest: str) -> str | None:
    """Gigabytes may follow a checkpoint. This reads the first record, and those of the last two segments."""
    first, lsn = segment_holding(parse_lsn(start), timeline, size), parse_lsn(start) // size * size
    while is_begun(segment_holding(lsn + size, timeline, size)) and is_begun(
        segment_holding(lsn + 2 * size, timeline, size)
    ):
        lsn += size
    if lsn <= parse_lsn(start) or not _last_record(start, first, newest, "--limit=1"):
        return None
    return _last_record(format_lsn(lsn), segment_holding(lsn, timeline, size), newest)


def end_of_wal(control: dict[str, str], reads_all: bool = True) -> tuple[int, str]:
    """The control file only knows the last checkpoint. Commits after it are in the WAL alone."""
    checkpointed = int(control["Latest checkpoint's TimeLineID"])
    # pg_rewind leaves a segment of the timeline that it has undone, without its history.
    newest = max(
        name
        for name in (file.name for file in WAL.iterdir() if SEGMENT.fullmatch(file.name))
        if timeline_of(name) <= checkpointed or (WAL / history_name(timeline_of(name))).exists()
    )
    timeline = timeline_of(newest)
    has_forked = timeline > checkpointed
    start = control["Latest checkpoint's REDO location"]
    if has_forked:
        start = forks((WAL / history_name(timeline)).read_text())[-1][1]
    # Left to itself, it takes the segment size from any file, even one that is still all zeros.
    size = int(control["Bytes per WAL segment"])
    found = None if reads_all else _last_record_near_end(start, timeline, size, newest)
    found = found or _last_record(start, segment_holding(parse_lsn(start), timeline, size), newest)
    if not found and not has_forked:
        raise ValueError(f"the WAL of its last checkpoint, at {start}, cannot be read")
    return timeline, found or start


def is_empty() -> bool:
    return not DATA.exists() or not any(DATA.iterdir())


def inspect(reads_all: bool = True) -> dict[str, Any]:
    try:
        if is_empty():
            return {"holds": "nothing"}
        if is_half_rewound():
            return {"holds": "unreadable", "problem": "a rewind ended half way", "isHalfRewound": True}
        version = int((DATA / "PG_VERSION").read_text())
        control = control_data()
        timeline, lsn = end_of_wal(control, reads_all)
        return {
            "holds": "data",
            "version": version,
            "systemID": control["Database system identifier"],
            "timeline": timeline,
            "lsn": lsn,
            "wasPrimary": not (DATA / "standby.signal").exists(),
        }
    except subprocess.CalledProcessError as error:
        return {"holds": "unreadable", "problem": error.stderr.strip()}
    except (OSError, ValueError, LookupError) as error:
        return {"holds": "unreadable", "problem": str(error)}
