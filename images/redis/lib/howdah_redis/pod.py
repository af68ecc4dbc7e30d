"""What this pod shows to Kubernetes: its readiness, its role label, and an annotation with its state."""

import json
import os
import signal
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from howdah_redis import kube
from howdah_redis.group import Group, Json

INSTANCE = "howdah.dev/instance"
ROLE = "howdah.dev/role"
MEMBER = "howdah.dev/member"
GATE = "howdah.dev/gate"
READINESS_PORT = 8008


def server_pods(group: Group, more: dict[str, str] | None = None) -> list[Json]:
    return kube.list_pods({**group.described["serverLabels"], **(more or {})})


class Pod:
    def __init__(self) -> None:
        self.is_ready = False
        self.is_ending = False
        self._name, self._incarnation = os.environ["HOWDAH_POD"], uuid.uuid4().hex
        self._wanted: tuple[str | None, Json] = (None, {})
        self._shown: tuple[str | None, Json] | None = None
        self._changed = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "is_ending", True))
        for work in (self._keep_publishing, self._answer_probes):
            threading.Thread(target=work, daemon=True).start()

    def publish(self, member: Json, role: str | None = None) -> None:
        """Returns at once, since nothing may wait for Kubernetes."""
        known = {name: value for name, value in member.items() if value is not None}
        wanted = role, {**known, "incarnation": self._incarnation}
        if wanted != self._wanted:
            self._wanted = wanted
            self._changed.set()

    def is_labelled_master(self) -> bool:
        return self._shown is not None and self._shown[0] == "primary"

    def await_published(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._shown != self._wanted and time.monotonic() < deadline:
            time.sleep(0.02)

    def gate(self) -> int | None:
        """The epoch with which the operator lets this server become the master, if it does."""
        with suppress(OSError):
            gate = json.loads(kube.get_pod(self._name).get("annotations", {}).get(GATE, "{}"))
            if gate.get("incarnation") == self._incarnation:
                return int(gate["epoch"])
        return None

    def renew_incarnation(self) -> None:
        """A gate that was given for what this server said before no longer counts."""
        self._incarnation = uuid.uuid4().hex

    def _keep_publishing(self) -> None:
        while self._changed.wait():
            self._changed.clear()
            try:
                self._show(self._wanted)
            except OSError as error:
                print(f"howdah: the pod's label and annotation are not up to date: {error}")
                self._changed.set()
                time.sleep(1)

    def _show(self, wanted: tuple[str | None, Json]) -> None:
        role, member = wanted
        # A label that a new master has taken away must not come back with some other change.
        is_new_role = not self._shown or self._shown[0] != role
        kube.patch_pod(
            self._name, {"annotations": {MEMBER: json.dumps(member)}, "labels": {ROLE: role} if is_new_role else {}}
        )
        if is_new_role and role == "primary":
            # A master that is cut off or frozen cannot drop its own label.
            for other in server_pods(Group(), {ROLE: role}):
                if other["name"] != self._name:
                    kube.patch_pod(other["name"], {"labels": {ROLE: None}, "resourceVersion": other["resourceVersion"]})
        self._shown = wanted

    def _answer_probes(self) -> None:
        pod = self

        class Readiness(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response_only(200 if pod.is_ready else 503)
                self.end_headers()

        ThreadingHTTPServer(("", READINESS_PORT), Readiness).serve_forever()
