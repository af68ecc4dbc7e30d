"""What the operator tells a host while its containers run, and the few etcd calls besides Patroni's own."""

import base64
import http.client
import json
import os
import time
from pathlib import Path

from howdah.files import Json, write_whole
from howdah.tls import as_member

HOST = Path("/etc/howdah/host/host.json")
# On the host's disk, where the operator's survey finds it.
REPORT = Path("/tmp/volume-report")


def described() -> Json:
    """The address, the peers', etcd's voters and the virtual IPs. It waits if somebody has damaged the file."""
    while True:
        try:
            return json.loads(HOST.read_text())
        except (OSError, ValueError):
            time.sleep(1)


class Etcd:
    """To the gate it is what `Kube` is in a pod."""

    def __init__(self, patroni: Json) -> None:
        self._prefix = f"/{patroni['namespace']}/{patroni['scope']}/"
        self._me = f"{patroni['name']}@{os.environ['HOWDAH_ADDRESS']}"
        self._answered = ""

    def voters(self) -> list[str]:
        """The one that answered last comes first, since Patroni does not start unless its first one answers."""
        return sorted(described()["etcd"], key=lambda voter: voter != self._answered)

    def _call(self, verb: str, key: str) -> Json:
        body = json.dumps({"key": base64.b64encode((self._prefix + key).encode()).decode()})
        problem = "it has no voter"
        for voter in self.voters():
            try:
                connection = http.client.HTTPSConnection(voter, context=as_member(), timeout=2)
                connection.request("POST", f"/v3/kv/{verb}", body)
                response = connection.getresponse()
                if response.status == 200:
                    self._answered = voter
                    return json.load(response)
                problem = response.read().decode()
            except (OSError, http.client.HTTPException) as error:
                problem = str(error)
        raise OSError(f"etcd does not answer: {problem}")

    def _get(self, key: str) -> str:
        found = self._call("range", key).get("kvs", [{}])
        return base64.b64decode(found[0].get("value", "")).decode()

    def is_admitted(self) -> bool:
        """A host that was removed while it was dead still has its certificates, and must not take part again."""
        admitted = self._get("admitted")
        return not admitted or self._me in json.loads(admitted)

    def gate(self) -> Json:
        return json.loads(self._get("gate") or "{}") if self.is_admitted() else {}

    def has_primary(self) -> bool:
        leader = self._get("leader")
        member = json.loads(leader and self._get(f"members/{leader}") or "{}")
        return member.get("role") in ("primary", "standby_leader")

    def publish(self, pod: str, report: Json | None) -> None:
        # A restarted container inherits the last one's key, which is no longer true.
        self._call("deleterange", f"members/{pod}")
        if report:
            write_whole(REPORT, json.dumps(report))
        else:
            REPORT.unlink(missing_ok=True)
