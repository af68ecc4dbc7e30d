"""Looks over data that has come from another server, for whatever will not work here as it did there."""

from howdah.database_names import NAME_IN_HEX, from_hex
from howdah.paths import HAS_UNLOGGED_ROWS
from howdah.scratch import Scratch

MOST_NAMED = 5
# These do nothing, or fail, unless the server loads them when it starts.
PRELOADED = (
    "'pg_stat_statements', 'pgaudit', 'pg_cron', 'timescaledb', 'citus', 'pglogical', 'pg_stat_kcache', "
    "'pg_stat_monitor', 'pg_qualstats', 'pg_wait_sampling', 'pg_squeeze', 'pg_hint_plan', 'pg_net', 'pg_tle'"
)
UNLOGGED = (
    "SELECT current_database() || '.' || oid::regclass FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u'"
)
NOT_PRELOADED = rf"""
SELECT extname FROM pg_extension WHERE extname IN ({PRELOADED})
AND extname <> ALL (regexp_split_to_array(current_setting('shared_preload_libraries'), '\W+'))
"""
MD5_ROLES = "SELECT rolname FROM pg_authid WHERE rolcanlogin AND rolpassword LIKE 'md5%'"
DISABLED_SUBSCRIPTIONS = "SELECT subname FROM pg_subscription WHERE NOT subenabled"


def databases_of(server: Scratch) -> list[str]:
    return [from_hex(name) for (name,) in server.query(f"SELECT {NAME_IN_HEX} FROM pg_database WHERE datallowconn")]


def _names(server: Scratch, query: str, databases: list[str]) -> list[str]:
    return sorted({name for database in databases for (name,) in server.query(query, database)})


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def look_over(server: Scratch) -> list[str]:
    """Gives the warnings, and sees to it that unlogged tables keep their rows through the first start."""
    databases = databases_of(server)
    unlogged = _names(server, UNLOGGED, databases)
    if unlogged:
        HAS_UNLOGGED_ROWS.touch()
    found = {
        "The unlogged tables {} have their rows, but no replica or physical backup does, and the next switchover, "
        "failover or restart of the primary's pod empties them. To keep them, run ALTER TABLE ... SET LOGGED": unlogged,
        "The roles {} have MD5 passwords, which neither the default hba nor a pooler accepts. "
        "Set each password again": _names(server, MD5_ROLES, ["postgres"]),
        "The extensions {} only work when they are preloaded. "
        "Add them to the parameter shared_preload_libraries": _names(server, NOT_PRELOADED, databases),
        "The subscriptions {} are disabled, and take no changes until they have a slot and are enabled": _names(
            server, DISABLED_SUBSCRIPTIONS, ["postgres"]
        ),
    }
    return [warning.format(_listed(names)) for warning, names in found.items() if names]
