"""The user's queries, as metrics. postgres_exporter would run them in one database, and fail whole on a bad row."""

import re
import time
from collections.abc import Iterator
from contextlib import closing

import psycopg2
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from howdah.files import Json
from howdah.paths import RUN

ROLE = "howdah_monitor"
MAX_ROWS = 1000
# Prometheus gives a scrape 10 s by default.
EACH_SECONDS = 2
ALL_SECONDS = 5
SESSION = f"-c statement_timeout={EACH_SECONDS}s -c default_transaction_read_only=on -c search_path=pg_catalog,public"


def _rows(query: Json) -> list[Json]:
    login = {"host": str(RUN), "user": ROLE, "dbname": query["database"], "options": SESSION, "connect_timeout": 2}
    with closing(psycopg2.connect(**login, application_name="howdah-metrics", client_encoding="UTF8")) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT CASE WHEN pg_is_in_recovery() THEN 'replicas' ELSE 'primary' END")
        if query["target"] not in ("all", *cursor.fetchone()):
            return []
        # A cursor on the server, so that a huge result is never held here.
        cursor = connection.cursor("metrics")
        cursor.execute(query["query"])
        rows = cursor.fetchmany(MAX_ROWS + 1)
        columns = [column.name for column in cursor.description]
    if len(rows) > MAX_ROWS:
        raise ValueError(f"it gives more than {MAX_ROWS} rows")
    for column in (*query["labels"], *query["counters"], *columns):
        if columns.count(column) != 1 or not re.fullmatch("[a-z][a-z0-9_]*", column):
            raise ValueError(f"it must have one column {column}, named by lower-case letters, digits and _")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _families(query: Json, rows: list[Json]) -> Iterator[Metric]:
    labels = list(dict.fromkeys(query["labels"]))
    series = [tuple("" if row[label] is None else str(row[label]) for label in labels) for row in rows]
    if len(set(series)) < len(series):
        raise ValueError("its labels do not tell its rows apart")
    for column in (each for each in (rows[0] if rows else ()) if each not in labels):
        kind = CounterMetricFamily if column in query["counters"] else GaugeMetricFamily
        family = kind(f"{query['name']}_{column}", f"The column {column} of the query {query['name']}.", labels=labels)
        for values, row in zip(series, rows, strict=True):
            try:
                if row[column] is not None:
                    family.add_metric(values, float(row[column]))
            except (TypeError, ValueError):
                raise ValueError(f"the column {column} is no number, and is not among its labels") from None
        yield family


def run_all(queries: list[Json]) -> tuple[list[Metric], dict[str, str]]:
    """The metrics of those that work, and why the others do not."""
    deadline = time.monotonic() + ALL_SECONDS
    metrics: dict[str, Metric] = {}
    problems = {}
    for query in queries:
        try:
            if time.monotonic() > deadline:
                raise ValueError(f"the queries before it took all of {ALL_SECONDS} s")
            families = list(_families(query, _rows(query)))
            if taken := next((each.name for each in families if each.name in metrics), None):
                raise ValueError(f"another query has the metric {taken}")
            metrics |= {each.name: each for each in families}
        except (psycopg2.Error, ValueError) as error:
            problems[query["name"]] = str(error).partition("\n")[0][:300]
    return list(metrics.values()), problems
