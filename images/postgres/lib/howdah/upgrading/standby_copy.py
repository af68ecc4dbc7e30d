"""One more standby, which no client reaches and Patroni does not know."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import closing, suppress

import psycopg2
from psycopg2.extensions import make_dsn

from howdah import tablespaces, wal
from howdah.failure import Failure
from howdah.files import Json, read_json, sync
from howdah.paths import UPGRADE
from howdah.programs import run
from howdah.progress import measuring
from howdah.session import reader_options
from howdah.task import PROCEED, Task
from howdah.upgrading.programs import old_programs
from howdah.upgrading.server import Server
from howdah.upgrading.wal_hold import WalHold

# It exists while the copy is whole, and has not been promoted.
IS_STANDBY = UPGRADE / "is-standby"
ALTERED_SYSTEM = UPGRADE / "altered-system"
MOST_COPIES = 3
STILL_SECONDS = 60
LAST_RECORD_SECONDS = 20
SHUTDOWN_BYTES = 512
# For the new version's catalogs, the trial, and WAL. On a host, the members need room on the same disk.
ROOM_BYTES = 192 * 2**20
MEMBERS_ROOM_BYTES = 512 * 2**20
PRIMARY_FACTS = """
SELECT pg_get_userbyid(10), json_object_agg(name, setting) FROM pg_settings WHERE name IN
  ('max_connections', 'max_locks_per_transaction', 'max_prepared_transactions', 'max_wal_senders',
    'max_worker_processes')
"""
POSITION = """
SELECT EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming'), pg_last_wal_replay_lsn(),
  pg_last_wal_receive_lsn()
"""


def _login(primary: Json, patroni: Json) -> str:
    member = dict(patroni["postgresql"]["authentication"]["replication"])
    return make_dsn(
        host=",".join(primary["hosts"]),
        port=primary["port"],
        application_name=primary["applicationName"],
        user=member.pop("username"),
        target_session_attrs="primary",
        connect_timeout=3,
        tcp_user_timeout=10_000,
        options=reader_options(15),
        **member,
    )


class StandbyCopy:
    def __init__(self, request: Json, task: Task) -> None:
        patroni, version = json.loads(os.environ["HOWDAH_PATRONI"]), request["from"]
        self.server = Server(UPGRADE / "old", old_programs(version), version, request["oldConf"], 50432)
        self._request, self._task = request, task
        self._primary, self._is_on_host = _login(request["primary"], patroni), "etcd3" in patroni
        self._copies, self._is_copying = 0, False
        self._hold = WalHold(self._primary, self._needed_from)

    def close(self) -> None:
        self._hold.end()
        self.server.stop(signal.SIGQUIT)

    def _position(self) -> tuple[bool, str | None, str | None]:
        with suppress(psycopg2.OperationalError):
            [(streams, replayed, received)] = self.server.query(POSITION)
            return streams, replayed, received
        return False, None, None

    def _needed_from(self, earlier: str | None) -> str | None:
        # pg_basebackup streams the WAL up to its own end.
        return earlier if self._is_copying else self._position()[2]

    def _ask_primary(self) -> tuple[str, Json]:
        while True:
            try:
                with closing(psycopg2.connect(self._primary, dbname="postgres")) as connection:
                    cursor = connection.cursor()
                    cursor.execute(PRIMARY_FACTS)
                    [(first_role, limits)] = cursor.fetchall()
                    return first_role, limits
            except psycopg2.OperationalError as error:
                if "lastRecord" in read_json(PROCEED):
                    raise Failure("UpgradeFailed", "The primary stopped while the copy was not following it") from None
                self._task.say(f"Waiting for the primary to answer: {str(error).partition(chr(10))[0]}")
                time.sleep(1)

    def primary_answers(self) -> bool:
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self._primary, dbname="postgres")):
            return True
        return False

    def _check_room(self) -> None:
        size, free = self._request["dataBytes"], shutil.disk_usage(UPGRADE).free
        needed = size * 1.25 + MEMBERS_ROOM_BYTES if self._is_on_host else size + ROOM_BYTES
        if needed > free:
            remedy = "make room on the host's disk" if self._is_on_host else "raise storage.size"
            sizes = f"needs {int(needed) // 2**20}Mi, and has {free // 2**20}Mi"
            raise Failure("DataDoesNotFit", f"The copy of the data {sizes}: {remedy}")

    def _copy(self) -> str:
        """Gives why it failed, if it did."""
        shutil.rmtree(self.server.data, ignore_errors=True)
        tablespaces.remove_leftovers()
        self._check_room()
        command = ["pg_basebackup", f"--dbname={self._primary}", f"--pgdata={self.server.data}", "--checkpoint=fast"]
        self._is_copying = True
        with measuring(self._task, "Copying the data from the primary"):
            done = subprocess.run([*command, "--no-manifest", "--no-sync", "--no-password"], capture_output=True)
        self._is_copying = False
        if done.returncode:
            return done.stderr.decode(errors="replace")
        (self.server.data / "standby.signal").touch()
        shutil.copyfile(self.server.data / "postgresql.auto.conf", ALTERED_SYSTEM)
        run(["sync", "--file-system", str(UPGRADE)])
        IS_STANDBY.touch()
        return ""

    def _stream(self, limits: Json) -> str:
        """Starts it unless it runs, and waits until it streams. Gives why it does not, if it stands still."""
        if self.server.has_ended():
            following = {"primary_conninfo": self._primary, "hot_standby": "on", "max_standby_streaming_delay": -1}
            self.server.configure({**limits, **following, "fsync": "on", "recovery_prefetch": "off"})
            self.server.launch()
        furthest, moved_at = None, time.monotonic()
        while not (position := self._position())[0]:
            # Until it is consistent it answers nothing, and is replaying what came with it.
            if position[1] != furthest or not position[1]:
                furthest, moved_at = position[1], time.monotonic()
            if self.server.has_ended() or time.monotonic() - moved_at > STILL_SECONDS:
                return self.server.last_words()
            time.sleep(0.1)
        return ""

    def streams(self) -> bool:
        return self._position()[0]

    def follow(self) -> None:
        """Returns once it streams. A copy that can no longer follow is made anew."""
        while not self.streams():
            self.server.user, limits = self._ask_primary()
            why = "" if IS_STANDBY.exists() else self._copy()
            if why := why or self._stream(limits):
                # It was not the copy's fault if the primary has been away.
                self._ask_primary()
                if IS_STANDBY.exists() and not self.server.has_ended() and not self._stream(limits):
                    continue
                self.server.stop(signal.SIGQUIT)
                IS_STANDBY.unlink(missing_ok=True)
                self._copies += 1
                if self._copies >= MOST_COPIES:
                    raise Failure("UpgradeFailed", f"No copy of the data could be made to follow the primary: {why}")

    def flush(self) -> None:
        """So that the promotion has little left to write."""
        with suppress(psycopg2.OperationalError):
            self.server.query("CHECKPOINT")

    def await_last_record(self, checkpoint: str) -> None:
        """That is the checkpoint with which the primary has shut down."""
        deadline, last = time.monotonic() + LAST_RECORD_SECONDS, wal.parse_lsn(checkpoint)
        while wal.parse_lsn(replayed := self._position()[1] or "0/0") <= last and time.monotonic() < deadline:
            time.sleep(0.01)
        if not last < wal.parse_lsn(replayed) <= last + SHUTDOWN_BYTES:
            raise Failure("UpgradeFailed", f"The copy is at {replayed}, but the primary stopped at {checkpoint}")

    def promote(self) -> None:
        self._hold.end()
        IS_STANDBY.unlink()
        sync(UPGRADE)
        with closing(self.server.connect()) as connection:
            cursor = connection.cursor()
            # With the wait, it would look only ten times a second.
            cursor.execute("SELECT pg_promote(false)")
            while cursor.fetchall() != [(False,)]:
                time.sleep(0.005)
                cursor.execute("SELECT pg_is_in_recovery()")
