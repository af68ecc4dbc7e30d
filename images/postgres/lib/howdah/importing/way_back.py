"""After a cut-over, the old server subscribes to this cluster."""

import secrets

from psycopg2.extensions import encrypt_password, make_dsn

from howdah.files import Json
from howdah.importing import publisher, subscriber
from howdah.importing.server import Server, identifier, literal
from howdah.importing.state import HOME, State

ROLE = "howdah_way_back"


def prepare(source: Server, own: Server, state: State, address: Json) -> None:
    """Making a subscription proves that the old server may have one, and that it reaches this cluster."""
    remove_own(own, state)
    password = secrets.token_hex(24)
    verifier = encrypt_password(password, ROLE, own.connection(HOME), "scram-sha-256")
    own.rows(HOME, f"CREATE ROLE {ROLE} LOGIN REPLICATION PASSWORD {literal(verifier)}")
    for database in state.databases:
        own.rows(database, f"GRANT CONNECT ON DATABASE {identifier(database)} TO {ROLE}")
        publisher.publish(own, database, state.name)
        conninfo = make_dsn(
            **address, user=ROLE, password=password, dbname=database, sslmode="require", connect_timeout=10
        )
        subscriber.subscribe(source, database, state.name, conninfo, state.slot(database), "enabled = false")


def make_slots(own: Server, state: State) -> None:
    """After the last change from the source, and before the first of this cluster's own."""
    publisher.drop_slots(own, HOME, f"^{state.name}")
    for database in state.databases:
        own.rows(database, f"SELECT pg_create_logical_replication_slot({literal(state.slot(database))}, 'pgoutput')")


def start(source: Server, state: State) -> None:
    for database in state.databases:
        source.rows(database, f"ALTER SUBSCRIPTION {identifier(state.name)} ENABLE")


def remove_own(own: Server, state: State) -> None:
    publisher.drop_slots(own, HOME, f"^{state.name}")
    for database in state.databases:
        publisher.drop_publications(own, database, state.name)
    if own.value(HOME, f"SELECT to_regrole('{ROLE}')"):
        own.rows(HOME, f"DROP OWNED BY {ROLE}; DROP ROLE {ROLE}")
