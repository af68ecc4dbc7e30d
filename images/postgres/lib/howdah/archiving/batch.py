"""Stores several files at once, with the workers of pgBackRest's asynchronous archiving."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from howdah.paths import DATA
from howdah.repository import STANZA, Repository

MOST_FILES = 256
IO_SECONDS = 60


class Batch:
    """pgBackRest takes all that is ready in a folder, so each batch has a stand-in for the data directory."""

    def __init__(self, repository: Repository, files: list[Path], jobs: int, may_differ: bool) -> None:
        """With `may_differ`, a stored file of the same name stands for ours."""
        self._repository, self._files, self._may_differ = repository, files, may_differ
        folder = repository.home / "batch"
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "archive_status").mkdir(parents=True)
        (folder / "global").symlink_to(DATA / "global")
        for file in files:
            (folder / file.name).symlink_to(file)
            (folder / "archive_status" / f"{file.name}.ready").touch()
        self._results: Path = folder / "archive" / STANZA / "out"
        self._results.mkdir(parents=True)
        self._errors: Path = folder / "errors"
        environment = repository.environment(
            archive_async="y",
            pg1_path=folder,
            spool_path=folder,
            lock_path=folder,
            process_max=min(jobs, len(files)),
            io_timeout=IO_SECONDS,
            job_retry=2,
            job_retry_interval=1,
        )
        with self._errors.open("w") as errors:
            command = ["pgbackrest", "--no-config", "archive-push:async", str(folder)]
            self._process = subprocess.Popen(command, env=environment, stderr=errors, process_group=0)

    def stored(self) -> list[Path]:
        """The first files, up to one that is not stored yet. Raises if that one will not be."""
        has_ended = self._process.poll() is not None
        results = set(os.listdir(self._results))
        for index, file in enumerate(self._files):
            if f"{file.name}.ok" in results:
                continue
            errors = (self._results / name for name in (f"{file.name}.error", "global.error") if name in results)
            code, _, said = next((each.read_text(errors="replace") for each in errors), "").partition("\n")
            if self._may_differ and "different checksum" in said:
                continue
            if said or has_ended:
                said = f"ERROR: [{code}]: {said}" if said else self._errors.read_text(errors="replace")
                raise self._repository.explain(said or "pgBackRest was killed")
            return self._files[:index]
        return self._files

    def stop(self) -> None:
        """PostgreSQL writes over a segment that it is done with, so nothing may still be reading it then."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
