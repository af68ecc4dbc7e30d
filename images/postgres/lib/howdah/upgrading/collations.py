"""Another libc or ICU may sort text differently, and an index that is out of order misses rows.

amcheck cannot be installed on a standby, and would compare by the old ICU. So the copy reads each index in its order,
and the trial server says whether that is still ascending.
"""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import psycopg2

from howdah.files import Json
from howdah.upgrading.server import Server

PAIRS_AT_ONCE = 20_000
TEXT_TYPES: tuple[str, ...] = ("text", "character varying", "character", "name", "citext")
# pg_index does not list these. A jsonb compares its strings by the default collation, whose OID is 100.
INNER_COLLATIONS = """
WITH RECURSIVE inner_collations (index_oid, type_oid, collation_oid) AS (
  SELECT indexrelid, atttypid, 0::oid FROM pg_index JOIN pg_attribute ON attrelid = indexrelid AND attnum <= indnkeyatts
  JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
  WHERE indexrelid >= 16384 AND amname = 'btree'
  UNION SELECT index_oid, part.* FROM inner_collations JOIN pg_type ON pg_type.oid = type_oid, LATERAL (
    SELECT atttypid, attcollation FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0
    UNION ALL SELECT rngsubtype, rngcollation FROM pg_range WHERE type_oid IN (rngtypid, rngmultitypid)
    UNION ALL VALUES (typelem, 0::oid), (typbasetype, 0), (0, CASE type_oid WHEN 'jsonb'::regtype THEN 100 ELSE 0 END)
  ) part)
"""
VERSIONS = f"""{INNER_COLLATIONS}
SELECT oid::regcollation::text, version FROM pg_collation, LATERAL (SELECT CASE WHEN collprovider = 'd'
  THEN (SELECT datcollversion FROM pg_database WHERE datname = current_database()) ELSE collversion END) v (version)
WHERE version IS NOT NULL AND oid IN (
  SELECT unnest(indcollation::oid[]) FROM pg_index WHERE indexrelid >= 16384
  UNION SELECT collation_oid FROM inner_collations
  UNION SELECT unnest(partcollation::oid[]) FROM pg_partitioned_table)
"""
# A function of the user's must not run as the superuser, so an index that calls one is not read.
INDEXES = f"""{INNER_COLLATIONS}, changed AS (SELECT %s::regcollation[]::oid[] AS oids),
  inside AS (SELECT index_oid FROM inner_collations, changed WHERE collation_oid = ANY (oids))
SELECT indexrelid::regclass::text, indrelid::regclass::text, pg_relation_size(indrelid), pg_get_expr(indpred, indrelid),
  amname = 'btree' AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid
    AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_type'::regclass)),
  (SELECT json_agg(json_build_object(
      'value', pg_get_indexdef(indexrelid, n + 1, false), 'collation', nullif(indcollation[n], 0)::regcollation::text,
      'descending', indoption[n] & 1 = 1, 'nullsFirst', indoption[n] & 2 = 2, 'sorts', opcname !~ 'pattern_ops|trgm'
    ) ORDER BY n) FROM generate_series(0, indnkeyatts - 1) n JOIN pg_opclass ON pg_opclass.oid = indclass[n]),
  indexrelid IN (TABLE inside)
FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
WHERE indexrelid >= 16384 AND relkind = 'i' AND relpersistence = 'p' AND indisvalid AND amname NOT IN ('hash', 'spgist')
  AND (indcollation::oid[] && (TABLE changed) OR indexrelid IN (TABLE inside))
"""
PARTITIONED = """
SELECT partrelid::regclass::text FROM pg_partitioned_table
WHERE partstrat = 'r' AND partcollation::oid[] && %s::regcollation[]::oid[]
"""
IN_INDEX_ORDER = "SET enable_sort = off; SET enable_incremental_sort = off; SET max_parallel_workers_per_gather = 0"


@dataclass
class Index:
    database: str
    name: str
    table: str
    table_bytes: int
    predicate: str | None
    is_readable: bool
    keys: list[Json]
    has_changed_inner_collation: bool


def changed_collations(old: Server, trial: Server, database: str) -> list[str]:
    actual = "SELECT pg_collation_actual_version(to_regcollation(%s))"
    recorded = old.query(VERSIONS, database)
    return [name for name, version in recorded if trial.query(actual, database, (name,)) != [(version,)]]


def _collated(key: Json) -> str:
    return f"({key['value']}) COLLATE {key['collation']}" if key["collation"] else f"({key['value']})"


def _neighbours(index: Index, position: int) -> str:
    """Each value of that key with the one before it, wherever the keys before it are equal."""
    order = ", ".join(
        f"{_collated(key)} {'DESC' if key['descending'] else 'ASC'} NULLS {'FIRST' if key['nullsFirst'] else 'LAST'}"
        for key in index.keys
    )
    # Arrays are compared by their type's own operators, in whichever schema those are.
    ties = [f"ARRAY[{_collated(key)}] = ARRAY[lag({_collated(key)}) OVER w]" for key in index.keys[:position]]
    value = _collated(index.keys[position])
    return f"""
    SELECT earlier::text, later::text, pg_typeof(coalesce(later, NULL))::text FROM (
      SELECT lag({value}) OVER w AS earlier, {value} AS later, {" AND ".join(["true", *ties])} AS is_tied
      FROM ONLY {index.table} WHERE {index.predicate or "true"} WINDOW w AS (ORDER BY {order}) OFFSET 0
    ) pairs WHERE is_tied AND earlier::text COLLATE "C" <> later::text COLLATE "C"
    """


def _are_in_order(trial: Server, database: str, key: Json, pairs: list[Any]) -> bool:
    earlier, later, (kind, *_) = zip(*pairs, strict=True)
    if kind.rpartition(".")[2] not in TEXT_TYPES:
        return False
    cast = f"::{'bpchar' if kind == 'character' else kind} COLLATE {key['collation']}".replace("%", "%%")
    comparison = f"ARRAY[a{cast}] {'<' if key['descending'] else '>'} ARRAY[b{cast}]"
    wrong = f"SELECT FROM unnest(%s::text[], %s::text[]) pair (a, b) WHERE {comparison} LIMIT 1"
    return not trial.query(wrong, database, (list(earlier), list(later)))


def _is_key_in_order(old: Server, trial: Server, index: Index, position: int) -> bool:
    query = _neighbours(index, position)
    with closing(old.connect(index.database)) as connection:
        connection.autocommit = False
        cursor = connection.cursor()
        cursor.execute(f"{IN_INDEX_ORDER}; EXPLAIN (FORMAT JSON) {query}")
        # Sorted afresh, the rows would say nothing of the index.
        if "Sort Key" in str(cursor.fetchall()):
            return False
        rows = connection.cursor("pairs")
        rows.execute(query)
        while pairs := rows.fetchmany(PAIRS_AT_ONCE):
            if not _are_in_order(trial, index.database, index.keys[position], pairs):
                return False
    return True


def _is_sound(old: Server, trial: Server, index: Index, changed: list[str]) -> bool:
    if index.has_changed_inner_collation:
        return False
    affected = [position for position, key in enumerate(index.keys) if key["sorts"] and key["collation"] in changed]
    try:
        return all(index.is_readable and _is_key_in_order(old, trial, index, position) for position in affected)
    except (psycopg2.ProgrammingError, psycopg2.DataError, psycopg2.errors.ObjectNotInPrerequisiteState):
        return False


def indexes_to_rebuild(old: Server, trial: Server, database: str, changed: list[str]) -> list[Index]:
    """Those that are out of order under the new collations, or that cannot be read in their order."""
    indexes = [Index(database, *row) for row in old.query(INDEXES, database, (changed,))]
    return [index for index in indexes if not _is_sound(old, trial, index, changed)]


def tables_partitioned_by(old: Server, database: str, changed: list[str]) -> list[str]:
    return [f"{database}.{name}" for (name,) in old.query(PARTITIONED, database, (changed,))]
