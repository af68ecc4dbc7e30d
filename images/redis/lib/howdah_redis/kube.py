"""The calls that a pod makes to Kubernetes."""

import json
import os
import ssl
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode

from howdah_redis.group import Json

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_trust = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
# Many clusters' own CAs lack the key usage extension that Python 3.13 asks for.
_trust.verify_flags &= ~ssl.VERIFY_X509_STRICT


def _call(method: str, path: str, body: Json | None = None) -> Json:
    """Raises OSError for whatever goes wrong."""
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
    token, namespace = ((ACCOUNT / name).read_text() for name in ("token", "namespace"))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
    connection = HTTPSConnection(host, port, timeout=3, context=_trust)
    try:
        connection.request(
            method, f"/api/v1/namespaces/{namespace}/pods{path}", json.dumps(body) if body else None, headers
        )
        response = connection.getresponse()
        if response.status >= 300:
            raise OSError(f"Kubernetes answered {response.status} {response.reason}")
        return dict(json.load(response))
    except HTTPException as error:
        raise OSError(f"Kubernetes did not answer: {error!r}") from None
    finally:
        connection.close()


def get_pod(name: str) -> Json:
    return dict(_call("GET", f"/{name}")["metadata"])


def list_pods(labels: dict[str, str]) -> list[Json]:
    query = urlencode({"labelSelector": ",".join(f"{key}={value}" for key, value in labels.items())})
    return [pod["metadata"] for pod in _call("GET", f"?{query}")["items"]]


def patch_pod(name: str, metadata: Json) -> None:
    _call("PATCH", f"/{name}", {"metadata": metadata})
