"""Positions, segments and timelines of the WAL."""

import re

SEGMENT = re.compile(r"[0-9A-F]{24}")


def parse_lsn(text: str) -> int:
    high, low = text.split("/")
    return (int(high, 16) << 32) + int(low, 16)


def format_lsn(lsn: int) -> str:
    return f"{lsn >> 32:X}/{lsn & 0xFFFFFFFF:X}"


def segment_holding(lsn: int, timeline: int, segment_bytes: int) -> str:
    return f"{timeline:08X}{lsn >> 32:08X}{(lsn & 0xFFFFFFFF) // segment_bytes:08X}"


def start_of(segment: str, segment_bytes: int) -> int:
    return (int(segment[8:16], 16) << 32) + int(segment[16:24], 16) * segment_bytes


def timeline_of(name: str) -> int:
    return int(name[:8], 16)


def history_name(timeline: int) -> str:
    return f"{timeline:08X}.history"


def forks(history: str) -> list[tuple[int, str]]:
    """Each earlier timeline, and where it ended."""
    return [(int(timeline), lsn) for timeline, lsn in re.findall(r"^(\d+)\s+(\S+)", history, re.MULTILINE)]


def timeline_at(lsn: int, timeline: int, history: str) -> int:
    """The timeline, among this one and its ancestors, that holds the position."""
    for parent, end in reversed(forks(history)):
        if lsn >= parse_lsn(end):
            break
        timeline = parent
    return timeline
