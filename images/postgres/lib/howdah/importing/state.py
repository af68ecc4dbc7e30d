"""How far the import has come. It is kept in the database, so that the next primary knows it too."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal

from howdah.files import Json
from howdah.importing.server import Server, literal

HOME = "postgres"
CREATE = """
DROP SCHEMA IF EXISTS howdah_import CASCADE;
CREATE SCHEMA howdah_import;
CREATE TABLE howdah_import.facts (name text PRIMARY KEY, value jsonb NOT NULL)
"""
# `closing` is undone if it is interrupted, and `decided` is finished.
Stage = Literal["following", "closing", "decided", "opened", "reversing", "ended"]


@dataclass
class State:
    # That of the publications and the subscriptions. The slots' names begin with it.
    name: str
    databases: list[str]
    spare_database: str
    # As the source has them. Until it is opened, this cluster has 0.
    connection_limits: dict[str, int]
    stage: Stage = "following"
    is_open: bool = False
    is_reversed: bool = False
    reopen_sql: str | None = None
    verification: Json | None = None
    # How the last operation ended.
    result: Json | None = None
    # It ended while the source could not be reached.
    is_left_on_source: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        """Every attempt of this cluster has it."""
        return self.name.rpartition("_")[0]

    def slot(self, database: str) -> str:
        return f"{self.name}_{self.databases.index(database)}"


def read(own: Server, name: str) -> Json | None:
    if not own.value(HOME, "SELECT to_regclass('howdah_import.facts')"):
        return None
    found: Json | None = own.value(HOME, f"SELECT value FROM howdah_import.facts WHERE name = {literal(name)}")
    return found


def writing(name: str, value: object) -> str:
    return f"""INSERT INTO howdah_import.facts VALUES ({literal(name)}, {literal(json.dumps(value))})
      ON CONFLICT (name) DO UPDATE SET value = excluded.value"""


def load(own: Server) -> State | None:
    found = read(own, "state")
    return State(**found) if found else None


def save(own: Server, state: State, *statements: str) -> None:
    """With the statements or not at all. It returns once the synchronous standby has this, and all before it."""
    own.rows(HOME, ";".join(["SET LOCAL synchronous_commit = on", writing("state", asdict(state)), *statements]))
