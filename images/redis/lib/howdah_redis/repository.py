"""A restic repository."""

import json
import os
import subprocess
from collections.abc import Sequence
from typing import IO

from howdah_redis.group import Json
from howdah_redis.tls import file_with

FILE = "dump.rdb"
# restic tries a request again for a quarter of an hour.
FIRST_ANSWER_SECONDS = 40
MISSING, WRONG_PASSPHRASE = 10, 12
AZURE_SECRETS = {"AZURE_ACCOUNT_KEY", "AZURE_ACCOUNT_SAS"}
SECRETS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "RESTIC_PASSWORD", *AZURE_SECRETS)


class Failure(Exception):
    def __init__(self, message: str, code: int = 1) -> None:
        super().__init__(message)
        self.code = code


def _secret(name: str) -> str:
    """A value that was made from a file has what its editor added."""
    return os.environ.get(f"HOWDAH_{name}", "").removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")


def _complaint(errors: bytes | None) -> str:
    lines = (errors or b"").decode(errors="replace").strip().splitlines()
    said = [str(json.loads(line).get("message", line)) if line.startswith("{") else line for line in lines]
    return " ".join(said[-2:])


class Repository:
    def __init__(self, target: Json) -> None:
        self.location: str = target["location"]
        secrets = {name: value for name in SECRETS if (value := _secret(name))}
        self.environment: dict[str, str] = os.environ | target.get("environment", {}) | secrets
        # restic would go on to look for an identity of the node's.
        if "AZURE_ACCOUNT_NAME" in self.environment and not secrets.keys() & AZURE_SECRETS:
            raise Failure("credentialsSecret is missing, or has neither AZURE_STORAGE_KEY nor AZURE_STORAGE_SAS_TOKEN")
        if key := _secret("GOOGLE_KEY"):
            self.environment["GOOGLE_APPLICATION_CREDENTIALS"] = str(file_with(key))
        self._options = [
            *target["options"],
            "--no-cache",
            *([f"--cacert={file_with(ca)}"] if (ca := _secret("CA")) else []),
            *([] if "HOWDAH_RESTIC_PASSWORD" in os.environ else ["--insecure-no-password"]),
        ]

    def run(self, *words: str, output: IO[bytes] | int = subprocess.PIPE, seconds: float | None = None) -> bytes:
        command = ["restic", *self._options, *words]
        try:
            ended = subprocess.run(
                command, stdout=output, stderr=subprocess.PIPE, env=self.environment, timeout=seconds
            )
        except subprocess.TimeoutExpired as late:
            raise Failure(f"{self.location} does not answer. {_complaint(late.stderr)}") from None
        if ended.returncode == WRONG_PASSPHRASE:
            raise Failure(f"encryptionSecret does not have the passphrase that {self.location} was made with")
        if ended.returncode:
            raise Failure(f"{self.location}: {_complaint(ended.stderr)}", ended.returncode)
        return ended.stdout or b""

    def exists(self) -> bool:
        try:
            self.run("cat", "config", "--no-lock", seconds=FIRST_ANSWER_SECONDS)
        except Failure as failure:
            if failure.code != MISSING:
                raise
            return False
        return True

    def unlock(self) -> None:
        """Removes only the locks of processes that have died."""
        self.run("unlock")

    def snapshots(self, tags: Sequence[str]) -> list[Json]:
        """Those that have all of the tags, the oldest first."""
        chosen = [f"--tag={','.join(tags)}"] if tags else []
        return sorted(json.loads(self.run("snapshots", "--json", "--no-lock", *chosen)), key=lambda each: each["time"])
