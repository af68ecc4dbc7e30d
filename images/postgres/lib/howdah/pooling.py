"""Keeps a pooler on the right instances. It goes by their addresses, so it needs neither DNS nor the operator."""

import json
import signal
import threading
import time
from contextlib import closing, suppress

import psycopg2

from howdah.bouncer import Bouncer, console
from howdah.files import Json
from howdah.kube import ROLE_LABEL
from howdah.paths import TLS

# How long a switchover waits for transactions to end, and how long clients are held for one that does not come.
DRAIN_SECONDS = 3
HOLD_SECONDS = 20
# While no server takes writes, as in a major upgrade. PgBouncer gives a waiting client up after 120 s.
LONGEST_HOLD_SECONDS = 110
# For the Service to forget a pod that is going, and for its clients to leave by themselves.
UNROUTE_SECONDS = 5
LEAVE_SECONDS = 30


def writable_since(address: str) -> object:
    """When the server there started, if it takes writes."""
    files = {"sslrootcert": TLS / "ca.crt", "sslcert": TLS / "pooler.crt", "sslkey": TLS / "pooler.key"}
    login = {"host": address, "user": "howdah_pooler", "dbname": "postgres", "sslmode": "verify-ca", **files}
    with (
        suppress(psycopg2.Error),
        closing(psycopg2.connect(**login, connect_timeout=2, tcp_user_timeout=2000)) as connection,
    ):
        cursor = connection.cursor()
        cursor.execute("SELECT pg_postmaster_start_time() WHERE NOT pg_is_in_recovery()")
        return cursor.fetchone()
    return None


def _timeline(pod: Json) -> int:
    return json.loads(pod["metadata"].get("annotations", {}).get("status", "{}")).get("timeline", 0)


def _is_ready(pod: Json) -> bool:
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"].get("conditions", []))
    return ready and "deletionTimestamp" not in pod["metadata"]


class Router:
    def __init__(self, bouncer: Bouncer, target: str) -> None:
        self._bouncer = bouncer
        self._target = target
        self._turn = threading.Lock()
        self.members: list[Json] | None = None

    def _labelled(self, labels: dict[str, str]) -> list[Json]:
        found = [pod for pod in self.members or [] if labels.items() <= pod["metadata"]["labels"].items()]
        return [pod for pod in found if pod["status"].get("podIP")]

    def follow(self) -> None:
        with self._turn:
            if self._target == "replicas" and self.members is not None:
                replicas = self._labelled({ROLE_LABEL: "replica", "howdah.dev/delayed": "false"})
                self._bouncer.point_at(sorted(pod["status"]["podIP"] for pod in replicas if _is_ready(pod)))
            elif primaries := self._labelled({ROLE_LABEL: "primary"}):
                # A label outlasts its truth, on a cut-off node for long, so the server itself is asked too.
                address = max(primaries, key=_timeline)["status"]["podIP"]
                if [address] != self._bouncer.hosts and writable_since(address):
                    self._bouncer.point_at([address])

    def _await_successor(self, former: object, deadline: float) -> bool:
        """The next primary, or this one once it has restarted. Each is asked apart, so that a dead one delays none."""
        found: list[str] = []

        def ask(address: str) -> None:
            while not found and time.monotonic() < deadline:
                if writable_since(address) not in (None, former):
                    found.append(address)
                time.sleep(0.1)

        asked: set[str] = set()
        while not found and time.monotonic() < deadline:
            # After an upgrade, the successor is a pod that did not exist when the hold began.
            for address in {
                pod["status"]["podIP"] for pod in self._labelled({"howdah.dev/promotable": "true"})
            } - asked:
                asked.add(address)
                threading.Thread(target=ask, args=[address], daemon=True).start()
            time.sleep(0.01)
        if found:
            self._bouncer.point_at(found[:1])
        return bool(found)

    def hold(self, holding: threading.Event) -> None:
        """PAUSE would outlive whoever sent it, and wait for any transaction, so both have a deadline here."""
        with self._turn:
            former = self._bouncer.hosts and writable_since(self._bouncer.hosts[0])
            if not former:
                # With no server yet, its clients wait anyway.
                return None if self._bouncer.hosts else holding.set()
            began = time.monotonic()
            # PAUSE takes a login that it cuts short for a failed one, and then turns clients away for a second.
            for _ in range(50):
                if not any(pool["sv_login"] for pool in console("SHOW POOLS")):
                    break
                time.sleep(0.01)
            pausing = threading.Thread(target=console, args=["PAUSE"], daemon=True)
            pausing.start()
            try:
                pausing.join(DRAIN_SECONDS)
                holding.set()
                is_over = self._await_successor(former, began + HOLD_SECONDS)
                if not is_over and writable_since(self._bouncer.hosts[0]) != former:
                    self._await_successor(former, began + LONGEST_HOLD_SECONDS)
            finally:
                console("RESUME")

    def drain(self) -> None:
        """Not by SIGTERM, which closes the console, and with it the way to follow a switchover meanwhile."""
        deadline = time.monotonic() + LEAVE_SECONDS
        time.sleep(UNROUTE_SECONDS)
        with suppress(psycopg2.Error):
            while time.monotonic() < deadline and any(
                each["database"] != "pgbouncer" for each in console("SHOW CLIENTS")
            ):
                time.sleep(0.5)
        with self._turn:
            # It ends once the transactions under way have.
            self._bouncer.signal(signal.SIGINT)
