"""Usage: python3 -m howdah.logs.relay [DIRECTORY]. Prints its input in the spec's format, and keeps a copy there."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from howdah.logs.json_format import as_json
from howdah.logs.kept import KeptLog

LONGEST_LINE_BYTES = 2**20
PATRONI = re.compile(rb"\d{4}-\d\d-\d\d [\d:]{8},\d{3} (\w+: (PAUSE: no action|no action\.)?.*)")


def batches() -> Iterator[list[bytes]]:
    rest = b""
    while chunk := os.read(0, 2**16):
        *lines, rest = (rest + chunk.replace(b"\0", b"")).split(b"\n")
        if len(rest) > LONGEST_LINE_BYTES:
            lines, rest = [*lines, rest], b""
        yield lines


def without_repeats(given: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    """Patroni says in each loop that it has nothing to do. Once is enough, until it says something else."""
    last = b""
    for lines in given:
        news = []
        for line in lines:
            said = PATRONI.match(line)
            if not (said and said[2] and said[1] == last):
                news.append(line)
            last = said[1] if said else last
        if news:
            yield news


def main() -> None:
    kept = KeptLog(Path(sys.argv[1])) if sys.argv[1:] else None
    is_json = os.environ.get("HOWDAH_LOG_FORMAT") == "json"
    for lines in without_repeats(batches()):
        if kept:
            kept.add(lines)
        sys.stdout.buffer.write(b"\n".join(as_json(lines) if is_json else lines) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
