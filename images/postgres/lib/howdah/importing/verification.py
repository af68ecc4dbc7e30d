"""Compares the rows of both sides, while the publisher takes writes.

Rows are summed up in buckets, by their key. A row in a bucket that differs may only be on its way. So it counts as
different once the subscriber has caught up twice more without touching it.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from howdah.importing.server import Server
from howdah.importing.tables import Table

PAGES_IN_A_BUCKET = 4
MOST_BUCKETS = 2**18
MOST_BUCKETS_READ = 2048
RECHECKS = 4
UNTOUCHED_RECHECKS = 2
ATTEMPTS = 3
SNAPSHOT = "ISOLATION LEVEL REPEATABLE READ READ ONLY"

# By the hash of a key or by a bucket: how many rows, the sum of their hashes, and perhaps who last wrote them.
Sums = dict[int, tuple[Any, ...]]


def _hash(columns: list[str]) -> str:
    return f'hashtextextended(ROW({", ".join(columns)})::text COLLATE "C", 0)'


def _among(numbers: list[int]) -> str:
    return f"IN (SELECT unnest('{{{','.join(map(str, numbers))}}}'::int8[]))"


def _differing(theirs: Sums, ours: Sums) -> list[int]:
    return [key for key in theirs.keys() | ours.keys() if theirs.get(key, ())[:2] != ours.get(key, ())[:2]]


@dataclass
class Comparison:
    publisher: Server
    subscriber: Server
    database: str
    table: Table
    catch_up: Callable[[], object]

    @property
    def _key(self) -> str:
        return _hash(self.table.key or self.table.columns)

    def _sums(self, group: str, condition: str = "true", more: str = "") -> tuple[Sums, Sums]:
        sql = f"""SELECT {group}, count(*), sum({_hash(self.table.columns)}){more}
          FROM ONLY {self.table.name} WHERE {condition} GROUP BY 1"""
        with ThreadPoolExecutor(2) as pool:
            theirs, ours = pool.map(
                lambda side: {row[0]: row[1:] for row in side.rows(self.database, sql)},
                (self.publisher, self.subscriber),
            )
        return theirs, ours

    def _rows(self, condition: str) -> tuple[Sums, Sums]:
        return self._sums(self._key, condition, ", sum(xmin::text::int8)")

    def _suspects(self) -> tuple[dict[int, object], bool]:
        """The keys that differ, each with the subscriber's version, and whether these are all."""
        bucket = f"abs({self._key} % {min(self.table.pages // PAGES_IN_A_BUCKET + 64, MOST_BUCKETS)})"
        with self.subscriber.transaction(self.database, SNAPSHOT), self.publisher.transaction(self.database, SNAPSHOT):
            buckets = _differing(*self._sums(bucket))
            theirs, ours = self._rows(f"{bucket} {_among(buckets[:MOST_BUCKETS_READ])}") if buckets else ({}, {})
        return {key: ours.get(key) for key in _differing(theirs, ours)}, len(buckets) <= MOST_BUCKETS_READ

    def _confirmed(self, suspects: dict[int, object]) -> int:
        untouched: dict[int, int] = {}
        for _ in range(RECHECKS):
            if not suspects:
                break
            self.catch_up()
            theirs, ours = self._rows(f"{self._key} {_among(list(suspects))}")
            untouched = {
                key: untouched.get(key, 0) + 1 if ours.get(key) == suspects[key] else 0
                for key in _differing(theirs, ours)
            }
            if confirmed := sum(count >= UNTOUCHED_RECHECKS for count in untouched.values()):
                return confirmed
            suspects = {key: ours.get(key) for key in untouched}
        return 0

    def difference(self) -> str | None:
        for _ in range(ATTEMPTS):
            suspects, are_all = self._suspects()
            if rows := self._confirmed(suspects):
                return f"{'' if are_all else 'at least '}{rows} row{'s' if rows > 1 else ''}"
            if are_all:
                return None
            self.catch_up()
        return "it changes too quickly to be compared"
