"""Repositories, as a manifest names them."""

import json
import os
import shutil
import socket
import threading
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from botocore.session import Session

from support.waiting import until

S3 = Path("/srv/s3")
S3_NAME = "s3.howdah.test"
# A repository in this bucket is a directory, of pgBackRest's type posix, which is quicker and easy to damage.
DIRECTORY_BUCKET = "directory"
DIRECTORIES = Path("/srv/repositories")
# A connection that sends more is an upload of WAL with rows in it.
LARGEST_REQUEST = 200_000


def user_secrets():
    return {
        "s3": {"AWS_ACCESS_KEY_ID": "howdah", "AWS_SECRET_ACCESS_KEY": (S3 / "secret-key").read_text()},
        "s3-ca": {"ca.crt": (S3 / "ca.crt").read_text()},
        "backup-key": {"passphrase": "a long passphrase"},
    }


def _repository(name, s3, more):
    place = {"endpoint": f"https://{S3_NAME}", "path": uuid.uuid4().hex, "credentialsSecret": "s3", "caSecret": "s3-ca"}
    return {"name": name, "s3": place | s3, **more}


def in_directory(name="main", **more):
    repository = _repository(name, {"bucket": DIRECTORY_BUCKET}, more)
    directory_of(repository).mkdir(parents=True)
    return repository


@cache
def s3_client():
    """The server is slow to store its first object, so that is done here."""
    until((S3 / "ready").exists)
    login = {name.lower(): value for name, value in user_secrets()["s3"].items()}
    client = Session().create_client(
        "s3", "us-east-1", endpoint_url=f"https://{S3_NAME}", verify=f"{S3}/ca.crt", **login
    )
    client.put_object(Bucket="backups", Key="first", Body=b"first")
    return client


def in_s3(name="main", s3=None, **more):
    s3_client()
    return _repository(name, {"bucket": "backups", **(s3 or {})}, {"encryptionSecret": "backup-key", **more})


def directory_of(repository):
    return DIRECTORIES / repository.get("s3", {"path": "none"})["path"]


def copy_of(repository):
    copy = in_directory()
    shutil.copytree(directory_of(repository), directory_of(copy), symlinks=True, dirs_exist_ok=True)
    return copy


def break_down(repository):
    directory_of(repository).chmod(0)


def mend(repository, primary):
    """A survey has the archiver try again at once."""
    directory_of(repository).chmod(0o755)
    until(lambda: "problem" not in primary.survey(repository["name"]))


def has(repository, segment):
    return any(directory_of(repository).glob(f"archive/db/*/*/{segment}-*[!p]"))


def let_go_quiet(repository):
    """As if no WAL had arrived for longer than a takeover waits."""
    for file in directory_of(repository).glob("archive/db/*/*/*"):
        os.utime(file, (0, file.stat().st_mtime - 91))


def files_in(repository):
    """Tells whether anything was written or removed."""
    files = (file for file in directory_of(repository).rglob("*") if file.is_file())
    return {str(file.relative_to(directory_of(repository))): file.stat().st_mtime_ns for file in files}


def segment_in(repository, segment):
    [file] = directory_of(repository).glob(f"archive/db/*/*/{segment}-*")
    return file


def with_directories(document):
    """What the operator sends, with each repository of DIRECTORY_BUCKET turned into its directory."""

    def convert(options):
        if options.get("repo1-s3-bucket") != DIRECTORY_BUCKET:
            return options
        kept = {name: value for name, value in options.items() if not name.startswith(("repo1-s3", "repo1-storage"))}
        return kept | {"repo1-type": "posix", "repo1-path": f"{DIRECTORIES}{options['repo1-path']}"}

    return json.loads(json.dumps(document), object_hook=convert)


class Link:
    """A way to the S3 server. While it is cut, connections are closed at once. Uploads can be held back."""

    def __init__(self):
        self.is_cut = False
        self.refuses = lambda: self.is_cut
        self.held_uploads = 0
        self.takes_uploads = threading.Event()
        self.takes_uploads.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"https://{S3_NAME}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            if self.refuses():
                client.close()
                continue
            server = socket.create_connection(("127.0.0.1", 443))
            for ends in ((client, server, True), (server, client, False)):
                threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, target, is_sending):
        size = 0
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                size += len(data)
                if is_sending and size > LARGEST_REQUEST and not self.takes_uploads.is_set():
                    self.held_uploads += 1
                    self.takes_uploads.wait()
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
