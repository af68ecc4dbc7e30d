"""SQL as the superuser, over a Unix socket."""

from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2

from howdah.paths import RUN
from howdah.session import superuser_options

SESSION = superuser_options()


def query(sql: str, database: str = "postgres", socket: Path = RUN) -> list[tuple[Any, ...]]:
    login = {"host": str(socket), "dbname": database, "options": SESSION, "client_encoding": "UTF8"}
    with closing(psycopg2.connect(**login, connect_timeout=5)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description is not None else []
