"""The primary's end of a backup that a standby takes."""

import os
import subprocess
from http import HTTPStatus

from patroni.api import RestApiHandler

from howdah.paths import BACKUP_LOCKS, POSTGRES_PORT, RUN
from howdah.session import superuser_options
from howdah.tunnel import REMOTE_ROLE, relay

MEMBER: tuple[tuple[str, str]] = (("commonName", "howdah_replication"),)


def serve_pgbackrest(handler: RestApiHandler) -> None:
    # Poolers have a certificate of the same CA.
    if MEMBER not in (handler.connection.getpeercert() or {}).get("subject", ()):
        handler.send_error(HTTPStatus.FORBIDDEN)
        return
    options = handler.rfile.read(int(handler.headers["content-length"])).decode().split()
    command = ["pgbackrest", "--no-config", *(each for each in options if each.startswith("--")), REMOTE_ROLE]
    own = {"PG1_PORT": POSTGRES_PORT, "PG1_SOCKET_PATH": RUN, "LOCK_PATH": BACKUP_LOCKS}
    named = {f"PGBACKREST_{name}": str(value) for name, value in own.items()}
    environment = {**os.environ, **named, "PGOPTIONS": superuser_options()}
    handler.send_response(HTTPStatus.OK)
    handler.end_headers()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as remote:
        assert remote.stdin and remote.stdout
        relay(handler.connection, remote.stdout.fileno(), remote.stdin.fileno())
        remote.terminate()


RestApiHandler.do_POST_pgbackrest = serve_pgbackrest
