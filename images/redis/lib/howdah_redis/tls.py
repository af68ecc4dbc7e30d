"""A file is named by what it holds, so a renewed certificate is a changed setting."""

import hashlib

from howdah_redis.group import Group
from howdah_redis.paths import RUN


def file_with(text: str) -> str:
    path = RUN / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.pem"
    if not path.exists():
        path.write_text(text + "\n")
    return str(path)


def listening(group: Group, port: int) -> dict[str, str]:
    """In an order that frees the port before it is taken again."""
    if not group.tls:
        return {"tls-port": "0", "port": str(port), "tls-replication": "no"}
    return {
        "tls-cert-file": file_with(group.tls["certificate"]),
        "tls-key-file": file_with(group.tls["key"]),
        "tls-ca-cert-file": file_with(group.tls["ca"]),
        "tls-auth-clients": "no",
        "port": "0",
        "tls-port": str(port),
        "tls-replication": "yes",
    }
