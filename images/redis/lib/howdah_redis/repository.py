"""A restic repository."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from typing import IO

from howdah_redis.group import Json
from howdah_redis.tls import file_with

FILE = "dump.rdb"
# restic tries a request again for a quarter of an hour.
FIRST_ANSWER_SECONDS = 40
MISSING, WRONG_PASSPHRASE = 10, 12
SECRETS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "RESTIC_PASSWORD")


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
    # rclone's errors quote the address, which may have a token.
    refusals = re.findall(r"rclone: .*(?:Code=|Code: )(\w+)", "\n".join(said))
    return re.sub(r"\bsig=[^&\s]+", "sig=<redacted>", " ".join([*refusals[-1:], *said[-2:]]))


def _rclone_settings(given: dict[str, str]) -> dict[str, str]:
    account, endpoint = given["AZURE_ACCOUNT_NAME"], given["AZURE_ENDPOINT"]
    if key := _secret("AZURE_ACCOUNT_KEY"):
        login = {"ACCOUNT": account, "KEY": key, "ENDPOINT": endpoint}
    elif token := _secret("AZURE_ACCOUNT_SAS"):
        login = {"SAS_URL": f"https://{account}.{endpoint}/{given['AZURE_CONTAINER']}?{token.removeprefix('?')}"}
    else:
        raise Failure("credentialsSecret is missing, or has neither AZURE_STORAGE_KEY nor AZURE_STORAGE_SAS_TOKEN")
    ca = {"RCLONE_CA_CERT": str(file_with(text))} if (text := _secret("CA")) else {}
    return {"RCLONE_CONFIG": os.devnull, **ca, **{f"RCLONE_AZUREBLOB_{name}": value for name, value in login.items()}}


class Repository:
    def __init__(self, target: Json) -> None:
        self.location: str = target["location"]
        secrets = {name: value for name in SECRETS if (value := _secret(name))}
        self.environment: dict[str, str] = os.environ | target.get("environment", {}) | secrets
        if "AZURE_ACCOUNT_NAME" in self.environment:
            self.environment |= _rclone_settings(self.environment)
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
