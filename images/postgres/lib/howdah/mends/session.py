"""Patroni's own sessions would follow whatever users set on the server, the role postgres or its database."""

from typing import Any

import patroni.psycopg

from howdah.session import superuser_options

connect = patroni.psycopg._connect


def connect_with_own_settings(*arguments: object, **login: str) -> Any:  # noqa: ANN401
    if login.get("user") == "postgres" and "replication" not in login:
        # Patroni's own come last, and so win.
        login["options"] = f"{superuser_options()} {login.get('options', '')}"
    return connect(*arguments, **login)


patroni.psycopg._connect = connect_with_own_settings
