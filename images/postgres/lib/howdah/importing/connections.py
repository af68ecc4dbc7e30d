"""Keeps applications out of one side, so that never both take writes."""

import time
from collections.abc import Callable

from howdah.failure import Failure
from howdah.importing.checks import SUBSCRIPTIONS
from howdah.importing.server import APPLICATION, Server, array, identifier, listed, literal
from howdah.importing.state import HOME, State

# A provider's own superusers look into every database, and no customer can end their sessions.
PROVIDERS_ROLES = "'^(rds|cloudsql|azure|alloydb|_aiven|_dodb)'"
SESSIONS = f"""
SELECT pid, rolname, rolsuper, rolname = session_user,
  current_setting('is_superuser')::bool
    OR NOT rolsuper AND (pg_has_role('pg_signal_backend', 'USAGE') OR pg_has_role(r.oid, 'USAGE'))
FROM pg_stat_activity JOIN pg_roles r ON r.oid = usesysid
WHERE datname = ANY ({{}}) AND application_name <> {literal(APPLICATION)}
  AND coalesce(backend_type, 'client backend') = 'client backend' AND NOT (rolsuper AND rolname ~ {PROVIDERS_ROLES})
  AND pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE active_pid IS NOT NULL)
"""
DATABASE = """
SELECT datconnlimit, quote_ident(session_user), ARRAY(
    SELECT DISTINCT ARRAY[CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, is_grantable::text]
    FROM aclexplode(coalesce(datacl, acldefault('d', datdba))) WHERE privilege_type = 'CONNECT'), (
    SELECT split_part(setting, '=', 2) FROM pg_db_role_setting, unnest(setconfig) setting
    WHERE setdatabase = d.oid AND setrole = 0 AND setting LIKE 'default_transaction_read_only=%')
FROM pg_database d WHERE datname = current_database()
"""
HEIRS = """
SELECT rolname FROM pg_roles
WHERE rolcanlogin AND NOT rolsuper AND rolname <> session_user AND pg_has_role(oid, session_user, 'USAGE')
"""
READ_ONLY = "default_transaction_read_only"


def closing_own(state: State) -> list[str]:
    """Howdah's own roles log in to `postgres`, by rights of their own."""
    others = [f"ALTER DATABASE {identifier(name)} CONNECTION LIMIT 0" for name in state.databases if name != HOME]
    return [f"REVOKE CONNECT ON DATABASE {HOME} FROM PUBLIC", *others]


def opening_own(state: State) -> list[str]:
    limits = [(identifier(name), limit) for name, limit in state.connection_limits.items() if name != HOME]
    others = [f"ALTER DATABASE {name} CONNECTION LIMIT {limit}" for name, limit in limits]
    return [f"GRANT CONNECT ON DATABASE {HOME} TO PUBLIC", *others]


def source_scripts(source: Server, state: State, is_reversed: bool) -> tuple[str, str]:
    """The SQL that closes the source, and the SQL that undoes that. Both run in any database.

    A limit of 0 keeps out Howdah's login too, which the way back needs, so then the others lose CONNECT instead.
    Neither holds for a superuser, whose new sessions are read-only unless it asks otherwise.
    """
    closing, opening = [], []
    for database in state.databases:
        [(limit, login, grants, read_only)] = source.rows(database, DATABASE)
        name = f"DATABASE {identifier(database)}"
        closing.append(f"ALTER {name} SET {READ_ONLY} = on")
        opening.append(f"ALTER {name} SET {READ_ONLY} = {literal(read_only) if read_only else 'DEFAULT'}")
        if not is_reversed:
            closing.append(f"ALTER {name} CONNECTION LIMIT 0")
            opening.append(f"ALTER {name} CONNECTION LIMIT {limit}")
            continue
        closing += [f"REVOKE CONNECT ON {name} FROM {role} CASCADE" for role, _ in grants]
        closing.append(f"GRANT CONNECT ON {name} TO {login}")
        opening.append(f"REVOKE CONNECT ON {name} FROM {login}")
        opening += [
            f"GRANT CONNECT ON {name} TO {role}{' WITH GRANT OPTION' if may_grant == 'true' else ''}"
            for role, may_grant in grants
        ]
    return "; ".join(closing), "; ".join(opening)


def check_closable(source: Server, state: State, is_reversed: bool) -> None:
    first, databases = state.databases[0], array(state.databases)
    sessions = source.rows(first, SESSIONS.format(databases))
    shared = [*source.column(first, HEIRS), *(role for _, role, _, is_login, _ in sessions if is_login)]
    refusals = {
        "the login cannot end the sessions of {}. End them, or grant it pg_signal_backend": [
            role for _, role, _, _, may_end in sessions if not may_end
        ],
        "the subscriptions {} write to the source. Disable them": source.column(first, SUBSCRIPTIONS.format(databases)),
        "the way back needs a login of Howdah's own, and sessions of {} share it": shared if is_reversed else [],
    }
    for refusal, names in refusals.items():
        if names:
            raise Failure("Refused", f"Refused: {refusal.format(listed(set(names)))}")


def end_sessions(source: Server, state: State, check: Callable[[], None]) -> None:
    """Those that are open now. It returns when they have gone, and with them whatever they had begun."""
    first, databases = state.databases[0], array(state.databases)
    pids = f"'{{{','.join(map(str, source.column(first, SESSIONS.format(databases))))}}}'::int[]"
    source.rows(first, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ANY ({pids})")
    while source.value(first, f"SELECT count(*) FROM pg_stat_activity WHERE pid = ANY ({pids})"):
        check()
        time.sleep(0.005)
    if prepared := source.column(first, f"SELECT gid FROM pg_prepared_xacts WHERE database = ANY ({databases})"):
        raise Failure("NotStopped", f"The prepared transactions {listed(prepared)} could still commit on the source")


def has_sessions(source: Server, state: State) -> bool:
    """One may have been logging in just as the source was closed."""
    sessions = source.rows(state.databases[0], SESSIONS.format(array(state.databases)))
    return any(not is_superuser for _, _, is_superuser, _, _ in sessions)
