"""The settings of Howdah's own sessions. Given at the login, they beat those of the server, a role or a database.

src/postgres/session.ts has the same for the operator.
"""

import os

SETTINGS: dict[str, str] = {
    "statement_timeout": "0",
    "lock_timeout": "0",
    "idle_session_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    "default_transaction_isolation": "read\\ committed",
    "default_transaction_read_only": "off",
    "default_tablespace": "",
    "default_table_access_method": "heap",
    "role": "none",
    "search_path": "pg_catalog",
    "session_preload_libraries": "",
    "local_preload_libraries": "",
    "exit_on_error": "off",
    "temp_file_limit": "-1",
    "standard_conforming_strings": "on",
    "quote_all_identifiers": "off",
    "array_nulls": "on",
    "transform_null_equals": "off",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "jit": "off",
    "log_statement": "none",
}
SINCE_16: dict[str, str] = {"debug_parallel_query": "off"}
BEFORE_16: dict[str, str] = {"force_parallel_mode": "off"}
SINCE_17: dict[str, str] = {"transaction_timeout": "0", "event_triggers": "off"}
# This keeps an event trigger from firing, unless it was enabled ALWAYS or for replicas.
BEFORE_17: dict[str, str] = {"session_replication_role": "replica"}


def superuser_options(**overrides: str) -> str:
    """For libpq's `options`, or PGOPTIONS."""
    version = int(os.environ["PG_MAJOR"])
    by_version = (SINCE_16 if version >= 16 else BEFORE_16) | (SINCE_17 if version >= 17 else BEFORE_17)
    return " ".join(f"-c {name}={value}" for name, value in (SETTINGS | by_version | overrides).items())


def reader_options(version: int) -> str:
    """What any role may set, on a server of that major version. The search path is left as it is."""
    timeouts = {
        "statement_timeout": 0,
        "lock_timeout": 0,
        "idle_in_transaction_session_timeout": 10,
        "idle_session_timeout": 14,
        "transaction_timeout": 17,
    }
    off = [f"-c {name}=0" for name, since in timeouts.items() if version >= since]
    return " ".join([*off, f"-c default_transaction_isolation={SETTINGS['default_transaction_isolation']}"])
