"""The few Kubernetes calls that a database pod makes besides Patroni's own."""

import json
import os
import ssl
import urllib.parse
import urllib.request
from collections.abc import Iterator
from http.client import HTTPResponse
from pathlib import Path

from howdah.files import Json

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
ROLE_LABEL = "howdah.dev/role"


def authority(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Kube:
    def __init__(self, patroni: Json) -> None:
        server = authority(os.environ["KUBERNETES_SERVICE_HOST"], os.environ["KUBERNETES_SERVICE_PORT"])
        store = patroni["kubernetes"]
        self._base = f"https://{server}/api/v1/namespaces/{store['namespace']}"
        self._scope = patroni["scope"]
        self._cluster = ",".join(f"{key}={value}" for key, value in store["labels"].items())
        labels = {**store["labels"], store["scope_label"]: self._scope}
        self._selector = ",".join(f"{key}={value}" for key, value in labels.items())
        tls = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
        # Many clusters' own CAs lack the key usage extension that Python 3.13 asks for.
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        )

    def _open(self, method: str, path: str, body: Json | None = None, seconds: float = 5) -> HTTPResponse:
        headers = {
            "Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}",
            "Content-Type": "application/merge-patch+json",
        }
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self._base}/{path}", data, headers, method=method)
        return self._opener.open(request, timeout=seconds)

    def _call(self, method: str, path: str, body: Json | None = None) -> Json:
        with self._open(method, path, body) as response:
            return json.load(response)

    def annotations(self, key: str) -> dict[str, str]:
        """One of Patroni's keys: config, leader, sync or failover."""
        return self._call("GET", f"configmaps/{self._scope}-{key}")["metadata"].get("annotations", {})

    def primaries(self) -> list[Json]:
        query = urllib.parse.urlencode({"labelSelector": f"{self._selector},{ROLE_LABEL}=primary"})
        return [pod["metadata"] for pod in self._call("GET", f"pods?{query}")["items"]]

    def patch_pod(self, name: str, metadata: Json) -> None:
        self._call("PATCH", f"pods/{name}", {"metadata": metadata})

    def gate(self) -> Json:
        return json.loads(self.annotations("config").get("howdah.dev/gate", "{}"))

    def has_primary(self) -> bool:
        return bool(self.primaries())

    def publish(self, pod: str, report: Json | None) -> None:
        # A restarted container inherits the last one's role and status, which are no longer true.
        annotations = {"howdah.dev/volume-report": report and json.dumps(report), "status": None}
        self.patch_pod(pod, {"annotations": annotations, "labels": {ROLE_LABEL: None}})

    def pods_with(self, label: str) -> list[Json]:
        query = urllib.parse.urlencode({"labelSelector": f"{self._cluster},{label}"})
        return self._call("GET", f"pods?{query}")["items"]

    def watch_members(self) -> Iterator[list[Json]]:
        """Gives the members now and at each change, until the watch breaks."""
        query = urllib.parse.urlencode({"labelSelector": self._selector})
        listed = self._call("GET", f"pods?{query}")
        pods = {pod["metadata"]["name"]: pod for pod in listed["items"]}
        version = listed["metadata"]["resourceVersion"]
        yield list(pods.values())
        while True:
            # The server ends each watch on time, so one that outlasts that has gone silent.
            path = f"pods?{query}&watch=1&allowWatchBookmarks=1&timeoutSeconds=30&resourceVersion={version}"
            with self._open("GET", path, seconds=35) as events:
                for event in map(json.loads, events):
                    if event["type"] == "ERROR":
                        return
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] == "BOOKMARK":
                        continue
                    pods[event["object"]["metadata"]["name"]] = event["object"]
                    if event["type"] == "DELETED":
                        del pods[event["object"]["metadata"]["name"]]
                    yield list(pods.values())
