"""Reads what a volume holds, without changing it."""

import re
import subprocess
from collections import deque
from pathlib import Path
from typing import Any

from howdah.paths import DATA, WAL
from howdah.wal import SEGMENT, forks, history_name, parse_lsn, segment_holding, timeline_of


def control_data(directory: Path = DATA) -> dict[str, str]:
    output = subprocess.run(["pg_controldata", directory], capture_output=True, text=True, check=True).stdout
    return {key: value.strip() for key, _, value in (line.partition(":") for line in output.splitlines())}


def end_of_wal(control: dict[str, str]) -> tuple[int, str]:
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
    first = segment_holding(parse_lsn(start), timeline, int(control["Bytes per WAL segment"]))
    command = ["pg_waldump", f"--path={WAL}", f"--start={start}", first, newest]
    # It always ends in an error, at the first record that is not there.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as dump:
        last = deque((line for line in dump.stdout or [] if line.startswith(b"rmgr:")), maxlen=1)
    found = re.search(rb"lsn: ([0-9A-F]+/[0-9A-F]+)", last[0]) if last else None
    if not found and not has_forked:
        raise ValueError(f"the WAL of its last checkpoint, at {start}, cannot be read")
    return timeline, found[1].decode() if found else start


def is_empty() -> bool:
    return not DATA.exists() or not any(DATA.iterdir())


def inspect() -> dict[str, Any]:
    try:
        if is_empty():
            return {"holds": "nothing"}
        version = int((DATA / "PG_VERSION").read_text())
        control = control_data()
        timeline, lsn = end_of_wal(control)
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
    except (OSError, ValueError, KeyError) as error:
        return {"holds": "unreadable", "problem": str(error)}
