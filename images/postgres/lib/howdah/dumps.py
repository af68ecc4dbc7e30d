"""Logical backups: each database and the roles, streamed to a repository and back."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import IO

from howdah.catalog import LOGICAL, Catalog
from howdah.database_names import AS_BYTES, NAME_IN_HEX, from_hex
from howdah.dump_parts import Part, in_parallel, split
from howdah.failure import Failure
from howdah.files import Json
from howdah.programs import output_of
from howdah.progress import measuring
from howdah.repository import Repository, jobs, remotes
from howdah.sql import SESSION, query
from howdah.task import Task

COMPRESSION = {"zst": "zstd", "lz4": "lz4", "gz": "gzip", "none": "none"}
MIB = 2**20
DAY = 86400
# The most that pgBackRest allows. A dump may wait for a lock, and its reader for an index to be built.
SILENCE = 3600


def _file_names(index: int, parts: int) -> list[str]:
    """No part has the name of a whole dump, so an image that knows of none fails, and does not load half the rows."""
    return [f"{index}.dump"] if parts == 1 else [f"{index}.schema", *(f"{index}.data.{n}" for n in range(1, parts))]


def _login(database: str) -> dict[str, str]:
    # By the environment, where a name with = in it is not taken for a connection string.
    return {**os.environ, "PGDATABASE": database, "PGOPTIONS": SESSION}


def _store(repository: Repository, path: str, command: list[str], database: str, size: int) -> None:
    # S3 takes 10,000 parts, and a dump may be larger than its database.
    part = min(max(size // 2000, 8 * MIB), 1024 * MIB)
    with output_of(command, _login(database), f"The database {database}") as dump:
        upload = repository.start(
            "repo-put", path, stdin=dump, is_lengthy=True, io_timeout=SILENCE, repo1_storage_upload_chunk_size=part
        )
        _, said = upload.communicate()
        if upload.returncode:
            raise repository.explain(said.decode(errors="replace"))


def _store_database(repository: Repository, folder: str, index: int, database: str, size: int) -> int:
    """Gives the number of its parts."""
    compression = COMPRESSION[repository.described["options"]["compress-type"]]
    if int(os.environ["PG_MAJOR"]) < 16:
        # It has only gzip, and takes its level.
        compression = "0" if compression == "none" else "3"
    command = ["pg_dump", "--format=custom", f"--compress={compression}"]
    with split(_login(database), jobs()) as parts:
        calls = (
            partial(_store, repository, f"{folder}/{name}", [*command, *options], database, size)
            for name, options in zip(_file_names(index, len(parts)), parts, strict=True)
        )
        in_parallel(calls, jobs())
    return len(parts)


def take(repository: Repository, request: Json, task: Task) -> None:
    catalog = Catalog(repository)
    whole = [each["id"] for each in catalog.logical()]
    for unfinished in set(catalog.dump_names()) - set(whole):
        repository.remove(f"{LOGICAL}/{unfinished}")
    while (name := time.strftime("%Y%m%d-%H%M%SL", time.gmtime())) in whole:
        time.sleep(1)
    started, folder = int(time.time()), f"{LOGICAL}/{name}"
    listed = query(
        f"SELECT {NAME_IN_HEX}, pg_database_size(oid) FROM pg_database WHERE datallowconn AND datconnlimit <> -2"
    )
    databases = [(from_hex(name), size) for name, size in listed]
    parts = []
    try:
        _store(repository, f"{folder}/roles", ["pg_dumpall", "--roles-only", AS_BYTES], "postgres", 0)
        for index, (database, size) in enumerate(databases):
            with measuring(task, f"Dumping the database {database}, {index + 1} of {len(databases)}"):
                parts.append(_store_database(repository, folder, index, database, size))
    except Failure:
        with suppress(Failure):
            repository.remove(folder)
        raise
    files = repository.list(folder)
    if len(files) != sum(parts) + 1:
        raise Failure("Interrupted", "A later attempt has taken its place")
    manifest = {
        **request["record"],
        "id": name,
        "type": "logical",
        "started": started,
        "finished": int(time.time()),
        "sizeBytes": sum(size for _, size in databases),
        "storedBytes": sum(entry["size"] for entry in files.values()),
        "version": int(os.environ["PG_MAJOR"]),
        "databases": [database for database, _ in databases],
        "parts": parts,
    }
    repository.write(f"{folder}/manifest", manifest)


def expire(repository: Repository, schedule: str | None) -> None:
    """Each schedule's dumps are counted apart, and so are those that were asked for. The newest always stays."""
    alike = [each for each in Catalog(repository).logical() if each.get("schedule") == schedule]
    options = repository.described["options"]
    keep, retention = remotes()["dumpsToKeep"].get(schedule), options.get("repo1-retention-full")
    if not keep and options.get("repo1-retention-full-type") == "time":
        doomed = [each for each in alike[:-1] if time.time() - each["finished"] > retention * DAY]
    else:
        doomed = alike[: -(keep or retention or len(alike))]
    for each in doomed:
        repository.remove(f"{LOGICAL}/{each['id']}/manifest")
        repository.remove(f"{LOGICAL}/{each['id']}")


class StoredDump:
    """A source for `loader`."""

    def __init__(self, repository: Repository, manifest: Json) -> None:
        self._repository = repository
        self._folder = f"{LOGICAL}/{manifest['id']}"
        self.name = f"the logical backup {manifest['id']}"
        self.version: int = manifest["version"]
        self.databases: list[str] = manifest["databases"]
        self._parts: list[int] = manifest.get("parts") or [1] * len(self.databases)
        self.warnings: list[str] = []

    def _environment(self) -> dict[str, str]:
        # Outside its own folders, pgBackRest has to be told that the passphrase is the repository's.
        passphrase = self._repository.described["options"].get("repo1-cipher-pass")
        return self._repository.environment(io_timeout=SILENCE, **({"cipher-pass": passphrase} if passphrase else {}))

    def _open(self, file: str, what: str) -> AbstractContextManager[IO[bytes]]:
        command = ["python3", "-m", "howdah.download", f"{self._folder}/{file}"]
        return output_of(command, self._environment(), f"{what} in {self.name}", self._repository.explain)

    def roles(self) -> bytes:
        with self._open("roles", "The roles") as script:
            return script.read()

    @contextmanager
    def parts(self, database: str, jobs: int) -> Iterator[list[Part]]:
        index = self.databases.index(database)
        yield [partial(self._open, name, f"The database {database}") for name in _file_names(index, self._parts[index])]
