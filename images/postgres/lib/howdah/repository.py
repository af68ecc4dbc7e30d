"""One repository, reached through pgBackRest.

Each is pgBackRest's only one, so that it has its own compression and one that is down holds up no other.
Options travel in the environment, which keeps keys off the command line.
"""

import json
import os
import re
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from howdah.failure import Failure
from howdah.files import Json, read_json, write_whole
from howdah.paths import DATA, POSTGRES_PORT, REMOTES, RUN
from howdah.session import superuser_options

STANZA = "db"
OWNER = "howdah.owner"
# These take as long as the repository is large.
UNBOUNDED = ("expire", "repo-rm")
SECRET_OPTIONS = ("repo1-s3-key", "repo1-s3-key-secret", "repo1-s3-token", "repo1-azure-key", "repo1-cipher-pass")
# pgBackRest sends a refused request again, but not one whose answer breaks off.
BROKEN_OFF = r"(unexpected (eof|EOF)|[Cc]onnection reset|Broken pipe|TLS (syscall )?error|\[5\d\d\] )[^\n]*"
ATTEMPTS = 4
DAY = 86400
# In a backup or a restore, one file or one checkpoint may take any time, and a file that fails is tried again.
LENGTHY = {"db_timeout": 6 * DAY, "protocol_timeout": 7 * DAY, "job_retry": 4, "job_retry_interval": 1}
UNTRUSTED = "its certificate is not trusted, so check endpoint and caSecret"
# What pgBackRest says, the cause, and the same in the manifest's terms.
CAUSES = [
    (r"NoSuchBucket", "NoSuchBucket", "the bucket does not exist"),
    (r"ContainerNotFound", "NoSuchBucket", "the container does not exist"),
    (r"Au(thentication|thorization)Fail(ed|ure)", "AccessDenied", "the server refuses the key in credentialsSecret"),
    (r"RFC-2818 forbids dots", "RepositoryError", "a bucket with a dot in its name needs uriStyle: host"),
    (r"InvalidAccessKeyId", "AccessDenied", "the server does not know the access key in credentialsSecret"),
    (r"SignatureDoesNotMatch", "AccessDenied", "the server refuses the secret key in credentialsSecret"),
    (r"failed with 40[13]", "AccessDenied", "the server denies these credentials access to the bucket"),
    (
        r"AWS_(ROLE_ARN|WEB_IDENTITY)",
        "AccessDenied",
        "the pod has no web identity: annotate serviceAccount, and restart",
    ),
    (r"unable to (verify certificate|find hostname)[^\n]*", "UntrustedServer", UNTRUSTED + ": {said}"),
    (
        r"(unable to (get address|connect)|timeout (after|connecting)|TLS error)[^\n]*",
        "Unreachable",
        "it is unreachable: {said}",
    ),
    (
        r"unable to load info file.*(CryptoError|FormatError)",
        "WrongPassphrase",
        "it cannot be decrypted: encryptionSecret is missing, or not the passphrase that it was made with",
    ),
    (BROKEN_OFF, "Unreachable", "it is unreachable: {said}"),
]


def remotes() -> Json:
    return read_json(REMOTES / "remotes.json")


def jobs() -> int:
    return remotes().get("jobs", 2)


def _work_done(process: subprocess.Popen) -> float:
    """In tenths of a second of CPU time, and in blocks of 64 KiB that it has read."""
    import psutil

    with suppress(psutil.Error):
        measured = psutil.Process(process.pid)
        return 10 * sum(measured.cpu_times()[:2]) + measured.io_counters().read_chars / 2**16
    return 0


def _has_broken_off(said: str) -> bool:
    # With RETRY, it has used up its patience already.
    return bool(re.search(BROKEN_OFF, said)) and "[RETRY" not in said and " retries" not in said


class Repository:
    def __init__(self, described: Json, patience: int = 8) -> None:
        """A request may stand still for `patience` seconds, and one for WAL or `info` for six times that."""
        self.described = described
        self.location: str = described["location"]
        self.patience = patience
        self.home = RUN / "repositories" / described["id"]
        self._given = described["options"]

    @classmethod
    def named(cls, name: str) -> "Repository":
        for described in remotes().get("repositories", []):
            if described["name"] == name:
                return cls(described)
        raise Failure("NoRepository", f"The cluster has no repository {name}")

    def failure(self, cause: str, why: str) -> Failure:
        return Failure(cause, f"Repository {self.location}: {why}")

    def explain(self, said: str) -> Failure:
        # An S3 server's answer may quote the request.
        for secret in filter(None, map(self._given.get, SECRET_OPTIONS)):
            said = re.sub(rf"(?<![\w./-]){re.escape(secret)}(?![\w.-])", "<redacted>", said)
        for pattern, cause, why in CAUSES:
            if found := re.search(pattern, said, re.DOTALL):
                return self.failure(cause, why.format(said=found[0]))
        error = re.search(r"ERROR: \[\d+\]: (.*?)(\*\*\*|HINT:|\[RETRY|$)", said, re.DOTALL)
        return self.failure("RepositoryError", error[1] if error else said[-500:])

    def environment(self, is_lengthy: bool = False, **more: object) -> dict[str, str]:
        if problem := self.described.get("problem"):
            raise self.failure(problem["cause"], problem["message"])
        # pgBackRest would find the folder empty.
        if (mount := self.described.get("mount")) and not os.path.isdir(mount):
            raise self.failure("NotMounted", "this pod does not mount its claim until it has restarted")
        if self.described["options"].get("repo1-s3-key-type") == "web-id":
            from howdah.web_identity import credentials

            self._given = self.described["options"] | credentials(self, is_lengthy)
        options = {
            "stanza": STANZA,
            "pg1-path": DATA,
            "pg1-socket-path": RUN,
            "pg1-port": POSTGRES_PORT,
            "pg1-user": "postgres",
            "lock-path": self.home,
            "spool-path": self.home,
            "io-timeout": self.patience,
            "log-level-file": "off",
            "log-level-console": "off",
            "log-level-stderr": "warn",
            "log-timestamp": "n",
            **self._given,
            **more,
        }
        if ca := self.described.get("ca"):
            options["repo1-storage-ca-file"] = write_whole(self.home / "ca.crt", ca)
        for option, text in self.described.get("files", {}).items():
            options[option] = write_whole(self.home / option, text)
        named = {f"PGBACKREST_{name.upper().replace('-', '_')}": str(value) for name, value in options.items()}
        return {**os.environ, **named, "PGOPTIONS": superuser_options()}

    def start(
        self, *arguments: str, stdin: object = None, stdout: object = None, **options: object
    ) -> subprocess.Popen:
        command, env = ["pgbackrest", "--no-config", *arguments], self.environment(**options)
        return subprocess.Popen(command, env=env, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)

    def _diagnose(self, seconds: float) -> Failure:
        """pgBackRest would say why only after retries that take many times its timeout."""
        import socket
        import ssl

        options = self.described["options"]
        host = self.described.get("host") or options.get("repo1-storage-host", options.get("repo1-s3-endpoint"))
        silent = self.failure("Unreachable", f"it did not answer in {seconds} s")
        if not host:
            return silent
        tls = ssl.create_default_context(cadata=self.described.get("ca"))
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        try:
            with socket.create_connection((host, options["repo1-storage-port"]), timeout=3) as connection:
                tls.wrap_socket(connection, server_hostname=host).close()
        except ssl.SSLCertVerificationError as error:
            return self.failure("UntrustedServer", f"{UNTRUSTED}: {error.verify_message}")
        except OSError as error:
            return self.failure("Unreachable", f"it is unreachable: {error.strerror or error}")
        return silent

    def _await(self, process: subprocess.Popen, given: bytes | None, seconds: float | None) -> tuple[bytes, bytes]:
        before = None
        while True:
            try:
                return process.communicate(given, seconds and seconds / 2)
            except subprocess.TimeoutExpired:
                done, given = _work_done(process), None
                if before is not None and done - before < 2:
                    process.kill()
                    raise self._diagnose(seconds) from None
                before = done

    def run(self, *arguments: str, given: bytes = b"", **options: object) -> bytes | None:
        """Gives its output, or None for a file that is not there."""
        is_lengthy = arguments[0].startswith(("archive", "info"))
        seconds = None if arguments[0] in UNBOUNDED else self.patience * (6 if is_lengthy else 1)
        for _ in range(ATTEMPTS):
            with self.start(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
                output, errors = self._await(process, given, seconds)
            if process.returncode in (0, 1):
                return None if process.returncode else output
            said = errors.decode(errors="replace")
            if not _has_broken_off(said):
                break
        raise self.explain(said)

    def transfer(
        self,
        *arguments: str,
        progress: Callable[[float], None],
        hear: Callable[[str], None] = lambda line: None,
        watch: Callable[[], Failure | None] = lambda: None,
        attempts: int = 1,
        **options: object,
    ) -> None:
        """A backup or a restore, which tells what share of it is done. `watch` may end it with a failure."""
        said, ended, stopped = "", threading.Event(), []

        def keep_watch() -> None:
            while not stopped and not ended.wait(2):
                if failure := watch():
                    stopped.append(failure)
                    process.terminate()

        with self.start(*arguments, is_lengthy=True, log_level_stderr="detail", **LENGTHY | options) as process:
            threading.Thread(target=keep_watch, daemon=True).start()
            for line in (raw.decode(errors="replace") for raw in process.stderr or []):
                if done := re.search(r"DETAIL: .*, (\d+\.\d+)%\)", line):
                    progress(float(done[1]) / 100)
                elif re.search(r"(DETAIL|INFO): ", line):
                    hear(line)
                else:
                    said = (said + line)[-20000:]
        ended.set()
        if process.returncode and attempts > 1 and not stopped and _has_broken_off(said):
            self.transfer(*arguments, progress=progress, hear=hear, watch=watch, attempts=attempts - 1, **options)
        elif process.returncode:
            raise stopped[0] if stopped else self.explain(said)

    def list(self, path: str = "") -> Json:
        """Unlike a read, this tells a missing bucket from an empty one."""
        try:
            listed = json.loads(self.run("repo-ls", "--output=json", *([path] if path else [])) or "{}")
        except Failure as failure:
            if failure.cause == "AccessDenied":
                # It begins with a HEAD, whose answer has no body to say why.
                self.read(OWNER)
            raise
        return {name: entry for name, entry in listed.items() if name != "."}

    def read(self, path: str) -> Json | None:
        """Howdah's own notes hold no data, and are not encrypted."""
        found = self.run("repo-get", "--raw", "--ignore-missing", path)
        return json.loads(found) if found else None

    def write(self, path: str, value: Json) -> None:
        self.run("repo-put", "--raw", path, given=json.dumps(value).encode())

    def remove(self, path: str) -> None:
        self.run("repo-rm", "--recurse", path)
