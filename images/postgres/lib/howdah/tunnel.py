"""Carries pgBackRest's protocol from a standby to its primary, over Patroni's port, which members already share."""

import os
import select
import socket
import ssl
import sys
from contextlib import suppress

from howdah.paths import PATRONI_PORT
from howdah.tls import as_member

REMOTE_ROLE = "backup:remote"
CHUNK = 2**16


def relay(peer: ssl.SSLSocket, source: int, target: int) -> None:
    """Until either side ends. Each waits for the other's answer, so one thread does."""
    peer.settimeout(None)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 30)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 5)
    with suppress(OSError), open(target, "wb", closefd=False) as output:
        while True:
            if peer.pending() or peer.fileno() in select.select([peer.fileno(), source], [], [])[0]:
                if not output.write(peer.recv(CHUNK)):
                    return
                output.flush()
            elif data := os.read(source, CHUNK):
                peer.sendall(data)
            else:
                return


def connect(host: str, command: str) -> None:
    with as_member().wrap_socket(socket.create_connection((host, PATRONI_PORT), timeout=30)) as peer:
        body = command.encode()
        peer.sendall(b"POST /pgbackrest HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        # By single bytes, since the protocol follows at once.
        head = b""
        while not head.endswith(b"\r\n\r\n") and (byte := peer.recv(1)):
            head += byte
        if b" 200 " not in head.partition(b"\r\n")[0]:
            sys.exit(f"the primary refuses the backup: {head.decode().partition('\r\n')[0]}")
        relay(peer, sys.stdin.fileno(), sys.stdout.fileno())
