"""The lines of PostgreSQL, Patroni and PgBouncer as JSON. `src/lib/json-log.ts` reads them."""

import json
import re
from datetime import UTC, datetime

type Record = dict[str, str | int]

TIME = r"\d{4}-\d\d-\d\d [\d:.,]+"
PARTS = ("DETAIL", "HINT", "QUERY", "CONTEXT", "STATEMENT", "LOCATION")
LEVELS = ("DEBUG", "LOG", "INFO", "NOTICE", "WARNING", "ERROR", "FATAL", "PANIC")
# The first level ends log_line_prefix, whatever that is.
POSTGRES = re.compile(rf"(?P<prefix>.*?)(?P<level>{'|'.join(LEVELS + PARTS)}):  (?P<message>.*)")
DEFAULT_PREFIX = re.compile(rf"{TIME} \S+ \[(?P<pid>\d+)\] (?:(?P<user>.*)@(?P<database>.*) )?")
OTHERS = {
    "patroni": re.compile(rf"{TIME} (?P<level>DEBUG|INFO|WARNING|ERROR|CRITICAL): (?P<message>[^ ].*)"),
    "pgbouncer": re.compile(rf"{TIME} \S+ \[\d+\] (?P<level>{'|'.join(LEVELS)}) (?P<message>.*)"),
}


def _record_of(line: str) -> Record:
    for logger, pattern in OTHERS.items():
        if found := pattern.match(line):
            return {"logger": logger, **found.groupdict()}
    if not (found := POSTGRES.match(line)):
        return {"logger": "howdah", "message": line}
    record: Record = {"logger": "postgres", "level": found["level"], "message": found["message"]}
    if not (prefix := DEFAULT_PREFIX.fullmatch(found["prefix"])):
        return record | {"prefix": found["prefix"]}
    return record | {name: text for name, text in prefix.groupdict().items() if text} | {"pid": int(prefix["pid"])}


def as_json(lines: list[bytes]) -> list[bytes]:
    """PostgreSQL writes a message and its parts at once, so they nearly always come in one batch."""
    records: list[Record] = []
    field = "message"
    # Each database logs in its own encoding, and a client may send any bytes.
    for line in (each.decode(errors="replace") for each in lines):
        record = _record_of(line)
        last = records[-1] if records and records[-1]["logger"] == "postgres" else {}
        if last and line.startswith("\t"):
            last[field] = f"{last[field]}\n{line[1:]}"
        elif last and record.get("level") in PARTS and record.get("pid") == last.get("pid"):
            field = str(record["level"]).lower()
            last[field] = record["message"]
        else:
            field = "message"
            records.append(record)
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [json.dumps({"time": now, **record}, ensure_ascii=False).encode() for record in records]
