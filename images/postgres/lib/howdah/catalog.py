"""What a repository holds. Nothing here writes to it."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from howdah import wal
from howdah.files import Json, read_json, write_json
from howdah.repository import STANZA, Repository

# Beside pgBackRest's archive/ and backup/.
PROGRESS = "howdah.progress"
GAP = "howdah.gap."
STRAY = "howdah.stray."
LOGICAL = "howdah.logical"
MANIFESTS_AT_ONCE = 8
TYPES = {"full": "full", "diff": "differential", "incr": "incremental"}


class Catalog:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.top = repository.list()

    @cached_property
    def stanza(self) -> Json:
        # Its error for a wrong passphrase quotes the garbage that it read.
        [found] = json.loads(self.repository.run("info", "--output=json").decode(errors="replace"), strict=False)
        status = found["repo"][0]["status"]
        # Below this they only say that something is not there yet.
        if status["code"] > 3:
            raise self.repository.explain(status["message"])
        return found

    @property
    def database(self) -> Json | None:
        """The data that the archive is now for."""
        return max(self.stanza["db"], key=lambda each: each["id"], default=None)

    def physical(self) -> list[Json]:
        databases = {each["id"]: each for each in self.stanza["db"]}
        return [self._described(backup, databases[backup["database"]["id"]]) for backup in self.stanza["backup"]]

    @staticmethod
    def _described(backup: Json, database: Json) -> Json:
        return {
            **json.loads((backup.get("annotation") or {}).get("howdah", "{}")),
            "id": backup["label"],
            "type": TYPES[backup["type"]],
            "started": backup["timestamp"]["start"],
            "finished": backup["timestamp"]["stop"],
            "sizeBytes": backup["info"]["size"],
            "storedBytes": backup["info"]["repository"]["delta"],
            "walFrom": backup["archive"]["start"],
            "walTo": backup["archive"]["stop"],
            "endLSN": backup["lsn"]["stop"],
            "corrupt": backup.get("error", False),
            "version": int(database["version"]),
            "archive": f"{database['version']}-{database['id']}",
        }

    def dump_names(self) -> list[str]:
        return sorted(self.repository.list(LOGICAL)) if LOGICAL in self.top else []

    def logical(self) -> list[Json]:
        """A dump is whole once it has a manifest, which never changes."""
        with ThreadPoolExecutor(MANIFESTS_AT_ONCE) as pool:
            return list(filter(None, pool.map(self._manifest, self.dump_names())))

    def _manifest(self, name: str) -> Json | None:
        kept = self.repository.home / "manifests" / name
        if not (manifest := read_json(kept)) and (manifest := self.repository.read(f"{LOGICAL}/{name}/manifest")):
            write_json(kept, manifest)
        return manifest

    def backups(self) -> list[Json]:
        return sorted(self.physical() + self.logical(), key=lambda backup: backup["finished"])

    def note(self, name: str) -> Json:
        return (name in self.top and self.repository.read(name)) or {}

    def is_empty(self) -> bool:
        """By the folders too, since backups whose index is lost are still somebody's last."""
        return not self.backups() and not any(name[0].isdigit() for name in self.repository.list(f"backup/{STANZA}"))

    @property
    def archive_name(self) -> str:
        database = self.database or {}
        return f"{database.get('version')}-{database.get('id')}"

    def gaps(self) -> list[Json]:
        prefix = f"{GAP}{self.archive_name}."
        parts = [name.removeprefix(prefix).split(".") for name in sorted(self.top) if name.startswith(prefix)]
        return [{"resumesAt": segment, "from": int(start), "to": int(end)} for segment, start, end in parts]

    def withheld_timelines(self) -> list[int]:
        prefix = f"{STRAY}{self.archive_name}."
        return [int(name.removeprefix(prefix)) for name in self.top if name.startswith(prefix)]

    def archive(self, name: str | None = None) -> "Archive":
        return Archive(self.repository, name or self.archive_name)


class Archive:
    """The WAL of one system identifier."""

    def __init__(self, repository: Repository, name: str) -> None:
        self._repository = repository
        self._path = f"archive/{STANZA}/{name}"
        self._folders: dict[str, Json] = {}
        self.top = repository.list(self._path)

    def _segments_in(self, folder: str) -> Json:
        if folder not in self._folders:
            files = self._repository.list(f"{self._path}/{folder}") if folder in self.top else {}
            self._folders[folder] = {
                name[:24]: entry | {"checksum": name[25:65]} for name, entry in files.items() if name[24:25] == "-"
            }
        return self._folders[folder]

    def has(self, segment: str) -> bool:
        return segment in self._segments_in(segment[:16])

    def has_same(self, segment: Path) -> bool:
        if not (stored := self._segments_in(segment.name[:16]).get(segment.name)):
            return False
        with segment.open("rb") as file:
            return stored["checksum"] == hashlib.file_digest(file, "sha1").hexdigest()

    def arrival_of(self, segment: str) -> int:
        return self._segments_in(segment[:16])[segment]["time"]

    def newest(self, timeline: int | None = None) -> str | None:
        for folder in sorted((name for name in self.top if len(name) == 16 and "." not in name), reverse=True):
            if timeline in (None, wal.timeline_of(folder)) and (segments := self._segments_in(folder)):
                return max(segments)
        return None

    def timelines(self) -> list[int]:
        return sorted({wal.timeline_of(name) for name in self.top})

    def history(self, timeline: int) -> str:
        name = wal.history_name(timeline)
        return (self._repository.run("repo-get", f"{self._path}/{name}") or b"").decode() if name in self.top else ""
