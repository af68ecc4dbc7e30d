"""Splits a large database's dump into streams of one snapshot, so that it is parallel and needs no room on a disk."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import takewhile
from subprocess import DEVNULL, PIPE
from typing import IO

import psutil

from howdah.database_names import from_hex

# Opens one of pg_dump's archives.
Part = Callable[[], AbstractContextManager[IO[bytes]]]

LEAST_BYTES = 64 * 2**20
MOST_NAMED_TABLES = 500
# A stream that waits behind DDL, which in turn waits for this dump, would do so for ever.
LOCK_WAIT = "--lock-wait-timeout=120000"
PSQL: list[str] = [
    "psql",
    "--no-psqlrc",
    "--no-password",
    "--quiet",
    "--no-align",
    "--tuples-only",
    "-vON_ERROR_STOP=1",
]
TABLES = """
pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind = 'r' AND relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema')
AND has_table_privilege(pg_class.oid, 'SELECT')
AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')
"""
# The locks come before the snapshot, since a TRUNCATE would empty a table for that too.
SCRIPT = rf"""
SELECT pg_database_size(current_database()) < {{least}} AS small \gset
\if :small
\quit
\endif
SELECT 'LOCK ' || string_agg('ONLY ' || pg_class.oid::regclass, ', ') || ' IN ACCESS SHARE MODE' AS lock
FROM {TABLES} \gset
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
:lock;
{{adopt}}
SELECT pg_export_snapshot();
SELECT pg_table_size(pg_class.oid), encode(convert_to(
  '"' || replace(nspname, '"', '""') || '"."' || replace(relname, '"', '""') || '"', current_setting('server_encoding')
), 'hex') FROM {TABLES} ORDER BY 1 DESC LIMIT {MOST_NAMED_TABLES};
\echo
"""


def balanced(tables: Iterable[tuple[int, str]], count: int) -> list[list[str]]:
    """Takes them largest first. The last group is the lightest."""
    groups: list[tuple[int, list[str]]] = [(0, []) for _ in range(count)]
    for size, name in tables:
        weight, names = groups.pop()
        groups = sorted([*groups, (weight + size, [*names, name])], key=lambda group: (-group[0], -len(group[1])))
    return [names for _, names in groups if names]


@contextmanager
def split(
    environment: dict[str, str], jobs: int, is_schema_apart: bool = False, given_snapshot: str | None = None
) -> Iterator[list[list[str]]]:
    """pg_dump's options for each part: the whole alone, or else the schema and then the rows."""
    whole = [[f"--snapshot={given_snapshot}"] if given_snapshot else []]
    adopt = f"SET TRANSACTION SNAPSHOT '{given_snapshot}';" if given_snapshot else ""
    if jobs == 1 and not is_schema_apart:
        yield whole
        return
    with subprocess.Popen(PSQL, env=environment, text=True, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as holder:
        assert holder.stdout
        with suppress(BrokenPipeError):
            script = SCRIPT.format(least=0 if is_schema_apart else LEAST_BYTES, adopt=adopt)
            print(script, file=holder.stdin, flush=True)
        snapshot, *listed = list(takewhile(bool, map(str.strip, holder.stdout))) or [""]
        # It is small, or the server cannot share a snapshot. What else is wrong, pg_dump says.
        if not listed:
            yield whole
            return
        tables = ((int(size), from_hex(name)) for size, name in (line.split("|") for line in listed))
        *named, _ = balanced(tables, jobs)
        parts = [
            ["--section=pre-data", "--section=post-data"],
            *(["--section=data", "--strict-names", *(f"--table={name}" for name in names)] for names in named),
            ["--section=data", *(f"--exclude-table-data={name}" for names in named for name in names)],
        ]
        yield [[f"--snapshot={snapshot}", LOCK_WAIT, *options] for options in parts]


def in_parallel(calls: Iterable[Callable[[], None]], jobs: int) -> None:
    """The first failure ends the others."""
    with ThreadPoolExecutor(jobs) as pool:
        done, pending = wait([pool.submit(call) for call in calls], return_when=FIRST_EXCEPTION)
        for future in pending:
            future.cancel()
        while any(not future.done() for future in pending):
            for child in psutil.Process().children():
                with suppress(psutil.NoSuchProcess):
                    if child.name() in ("pg_dump", "pg_restore"):
                        child.kill()
            wait(pending, timeout=0.2)
    for future in done:
        future.result()
