"""Holds Patroni back until it is safe to start.

With no leader state, a stale or empty member that started first would win. So each pod reports what its volume
holds, and the operator names the one that goes first. Once the gate is open, pods start without the operator.
"""

import os
import subprocess
import time
from collections.abc import Callable

from howdah import task, volume
from howdah.files import Json
from howdah.host import Etcd
from howdah.initdb import create_data
from howdah.kube import Kube
from howdah.outside_fill import OutsideFill, is_filled_by_howdah


class Gate:
    def __init__(self, store: Kube | Etcd, pod: str, version: str, preload: Callable[[], object]) -> None:
        self._preload = preload
        self._store = store
        self._pod = pod
        self._version = version
        self._report: Json | None = None
        self._published: Json | None = None
        self._published_at = time.monotonic()
        self._outside_fill = OutsideFill()

    def wait(self) -> None:
        while True:
            try:
                if self._may_start():
                    self._publish(None)
                    return
            except OSError as error:
                print(f"howdah: waiting for Patroni's store: {error}", flush=True)
            # Until then the member that goes first needs the processors, which it may share with this one.
            if time.monotonic() - self._published_at > 1:
                self._preload()
            self._rest()

    def _rest(self) -> None:
        """The operator answers a new report soon, or else not for a long time."""
        for _ in range(1 if time.monotonic() - self._published_at < 15 else 20):
            time.sleep(0.1)
            if self._report == {"holds": "nothing"} and is_filled_by_howdah() and not volume.is_empty():
                return

    def _may_start(self) -> bool:
        if self._version != os.environ["PG_MAJOR"]:
            problem = f"the image has PostgreSQL {os.environ['PG_MAJOR']}, but spec.version is {self._version}"
            self._publish({"holds": "unreadable", "problem": problem})
            return False
        gate = self._store.gate()
        if self._pod in gate.get("fenced", []):
            # Somebody may be at work on its files, so they are read again afterwards.
            self._report = None
            self._publish(self._published or volume.inspect())
            return False
        is_first = gate.get("first") == self._pod
        # A pod that is let in at once has had no time to see a change.
        if (self._published or not gate.get("open")) and self._outside_fill.is_under_way():
            self._report = None
            self._publish({"holds": "unreadable"})
            return False
        if is_first and "initdb" in gate and self._report == {"holds": "nothing"}:
            self._initialise(gate["initdb"])
            return not volume.is_empty()
        if volume.is_empty():
            # An empty member can only clone, and Patroni would sleep a whole loop between tries.
            if gate.get("open") and self._store.has_primary():
                return True
        elif gate.get("open") or is_first:
            return True
        elif self._report == {"holds": "nothing"}:
            # It has been filled from the cluster's source meanwhile.
            self._report = None
        self._report = self._report or volume.inspect()
        self._publish(self._report)
        return False

    def _initialise(self, options: list[str]) -> None:
        self._preload()
        # The spec had a source until a moment ago, perhaps.
        task.end_running()
        try:
            create_data(options)
        except subprocess.CalledProcessError as error:
            self._report = {"holds": "nothing", "problem": f"initdb failed: {error.stderr.strip()[:500]}"}
            self._publish(self._report)
            # A restart of the container would have the corrected options wait for Kubernetes's back-off.
            time.sleep(5)
            self._report = {"holds": "nothing"}

    def _publish(self, report: Json | None) -> None:
        if report and report == self._published:
            return
        self._store.publish(self._pod, report)
        self._published, self._published_at = report, time.monotonic()
        print(f"howdah: waiting to start; the volume holds {report}" if report else "howdah: starting", flush=True)
