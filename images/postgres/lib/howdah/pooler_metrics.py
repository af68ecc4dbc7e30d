"""PgBouncer's figures, under the names that pgbouncer_exporter gives them."""

import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import psycopg2

from howdah.bouncer import console
from howdah.files import Json
from howdah.paths import METRICS_PORT, TLS

if TYPE_CHECKING:
    from prometheus_client.core import Metric

# The operator puts it there while monitoring is on.
SWITCH: Path = TLS / "metrics"
POOLS = {
    "cl_active": ("client_active_connections", "Clients that have a server connection, or need none."),
    "cl_waiting": ("client_waiting_connections", "Clients that wait for a server connection."),
    "sv_active": ("server_active_connections", "Server connections that a client has."),
    "sv_idle": ("server_idle_connections", "Server connections that are free."),
    "waited": ("client_maxwait_seconds", "For how long the first waiting client has waited."),
}
# Each with what turns PgBouncer's unit into Prometheus's.
STATS = {
    "total_xact_count": ("sql_transactions_pooled", "Transactions.", 1),
    "total_query_count": ("queries_pooled", "Queries.", 1),
    "total_wait_time": ("client_wait_seconds", "Time that clients have spent waiting.", 1e-6),
}


def _rows(command: str, key: str = "database") -> list[Json]:
    return [row for row in console(command) if row[key] != "pgbouncer"]


def _families() -> Iterator["Metric"]:
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

    pools = [row | {"waited": row["maxwait"] + row["maxwait_us"] / 1e6} for row in _rows("SHOW POOLS")]
    for column, (name, meaning) in POOLS.items():
        gauge = GaugeMetricFamily(f"pgbouncer_pools_{name}", meaning, labels=["database", "user"])
        for pool in pools:
            gauge.add_metric([pool["database"], pool["user"]], pool[column])
        yield gauge
    sizes = GaugeMetricFamily("pgbouncer_databases_pool_size", "The size of each user's pool.", labels=["database"])
    for database in _rows("SHOW DATABASES", "name"):
        sizes.add_metric([database["name"]], database["pool_size"])
    yield sizes
    stats = _rows("SHOW STATS")
    for column, (name, meaning, unit) in STATS.items():
        counter = CounterMetricFamily(f"pgbouncer_stats_{name}", meaning, labels=["database"])
        for row in stats:
            counter.add_metric([row["database"]], float(row[column]) * unit)
        yield counter
    [limit] = (int(row["value"]) for row in console("SHOW CONFIG") if row["key"] == "max_client_conn")
    yield GaugeMetricFamily("pgbouncer_config_max_client_connections", "How many clients it takes.", limit)


class Collector:
    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import GaugeMetricFamily

        try:
            families = list(_families())
        except psycopg2.Error:
            families = []
        yield GaugeMetricFamily("pgbouncer_up", "1 if PgBouncer's console answers.", bool(families))
        yield from families


def serve_while_wanted() -> None:
    while not SWITCH.exists():
        time.sleep(2)
    from prometheus_client import CollectorRegistry, start_http_server

    registry = CollectorRegistry()
    registry.register(Collector())
    server, _ = start_http_server(METRICS_PORT, "::" if socket.has_dualstack_ipv6() else "0.0.0.0", registry)
    while SWITCH.exists():
        time.sleep(2)
    server.shutdown()
    server.server_close()
