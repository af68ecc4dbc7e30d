"""SQL as the superuser, over a Unix socket."""

from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2

from howdah.paths import RUN

SESSION = "-c statement_timeout=0 -c lock_timeout=0 -c default_transaction_read_only=off -c log_statement=none"


def query(sql: str, database: str = "postgres", socket: Path = RUN) -> list[tuple[Any, ...]]:
    with closing(psycopg2.connect(host=str(socket), dbname=database, connect_timeout=5, options=SESSION)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description is not None else []
