"""Finds what would make the upgrade fail, while the cluster serves."""

from dataclasses import dataclass, field

from howdah import column_option
from howdah.files import Json
from howdah.plugins import has_library
from howdah.upgrading import collations
from howdah.upgrading.pg_upgrade import run_pg_upgrade
from howdah.upgrading.server import Server
from howdah.upgrading.standby_copy import ALTERED_SYSTEM
from howdah.upgrading.trial import restore_schema, trial_server

MOST_OBSTACLES = 20
MOST_CHARACTERS = 600
# Indexes on no more than this are rebuilt while writes are stopped.
MOST_REBUILT_BYTES = 256 * 2**20


@dataclass
class Findings:
    obstacles: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rebuilt: list[collations.Index] = field(default_factory=list)
    has_foreign_marks: bool = False

    def described(self) -> Json:
        more = len(self.obstacles) - MOST_OBSTACLES
        listed = [*self.obstacles[:MOST_OBSTACLES], *([f"{more} more are in the way"] if more > 0 else [])]
        return {
            "obstacles": [each[:MOST_CHARACTERS] for each in listed],
            "warnings": [each[:MOST_CHARACTERS] for each in self.warnings],
        }


def _missing_extensions(old: Server, trial: Server, slots: list[Json]) -> list[str]:
    available = {name for (name,) in trial.query("SELECT name FROM pg_available_extensions")}
    extensions = [
        f"The database {database} has the extension {name}, which the new image lacks"
        for database in old.databases()
        for (name,) in old.query("SELECT extname FROM pg_extension", database)
        if name not in available
    ]
    return extensions + [
        f"The slot {slot['name']} needs the plugin {slot['plugin']}, which the new image lacks"
        for slot in slots
        if not has_library(slot["plugin"])
    ]


def _check_collations(old: Server, trial: Server, findings: Findings) -> None:
    partitioned: list[str] = []
    for database in old.databases():
        if changed := collations.changed_collations(old, trial, database):
            findings.rebuilt += collations.indexes_to_rebuild(old, trial, database, changed)
            partitioned += collations.tables_partitioned_by(old, database, changed)
    why = "The new image has other collations"
    names = [f"{index.database}.{index.name}" for index in findings.rebuilt]
    if sum(index.table_bytes for index in findings.rebuilt) > MOST_REBUILT_BYTES:
        remedy = "It is too large to rebuild while writes are stopped, so drop it now and make it again afterwards"
        findings.obstacles += [f"{why}, and the index {name} may be out of order. {remedy}" for name in names]
    elif names:
        findings.warnings.append(f"{why}, so these indexes are rebuilt while writes are stopped: {', '.join(names)}")
    if partitioned:
        remedy = "Check afterwards that each row is within the bounds of its partition"
        findings.warnings.append(f"{why}. {remedy}, in {', '.join(partitioned)}")


def _altered_system() -> list[str]:
    lines = ALTERED_SYSTEM.read_text(errors="replace").splitlines()
    names = [line.partition("=")[0].strip() for line in lines if "=" in line and not line.startswith("#")]
    return [f"ALTER SYSTEM has set {', '.join(names)}, which is lost. Put that in parameters"] if names else []


def check(old: Server, new: Server, slots: list[Json]) -> Findings:
    findings = Findings(warnings=_altered_system())
    objections = run_pg_upgrade(old, new, "--check")
    with trial_server(new) as trial:
        findings.has_foreign_marks = old.query(column_option.HAS_MARKS) > trial.query(column_option.HAS_MARKS)
        missing = _missing_extensions(old, trial, slots)
        # Without its extension, every object of that would be named.
        findings.obstacles = missing + objections + ([] if missing else restore_schema(old, trial))
        if not findings.obstacles:
            _check_collations(old, trial, findings)
    return findings
