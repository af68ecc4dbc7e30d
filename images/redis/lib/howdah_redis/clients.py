"""Connections as the administrator. None tries anything twice, since its caller must learn of a failure at once."""

import socket
import ssl
from functools import lru_cache
from pathlib import Path

from redis import Connection, ConnectionPool, Redis, UnixDomainSocketConnection
from redis.backoff import NoBackoff
from redis.retry import Retry

from howdah_redis.group import Address, Group, Json
from howdah_redis.paths import PASSWORD, SOCKET

ADMINISTRATOR = "howdah"


@lru_cache(2)
def _trusting(ca: str) -> ssl.SSLContext:
    """As the servers do, it checks the CA and not the name. redis-py's own would insist on extensions that CAs lack."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.load_verify_locations(cadata=ca)
    return context


class _Connection(Connection):  # type: ignore[misc]
    def __init__(self, ca: str | None, **options: object) -> None:
        super().__init__(**options)
        self._ca = ca

    def _connect(self) -> socket.socket:
        plain: socket.socket = super()._connect()
        return _trusting(self._ca).wrap_socket(plain) if self._ca else plain


def _client(seconds: float, connection_class: type = UnixDomainSocketConnection, **options: object) -> Redis:
    pool = ConnectionPool(
        connection_class=connection_class,
        socket_timeout=seconds,
        retry=Retry(NoBackoff(), 0),
        decode_responses=True,
        encoding_errors="replace",
        lib_name=None,
        lib_version=None,
        **options,
    )
    return Redis.from_pool(pool)


def local(seconds: float = 2) -> Redis:
    return _client(seconds, path=str(SOCKET), username=ADMINISTRATOR, password=PASSWORD.read_text())


def without_login(path: Path) -> Redis:
    return _client(5, path=str(path))


def connect(address: Address, login: Json, seconds: float) -> Redis:
    host, port = address
    return _client(seconds, _Connection, host=host, port=port, socket_connect_timeout=seconds, **{"ca": None, **login})


def remote(group: Group, address: Address, seconds: float = 1) -> Redis:
    login = {"username": ADMINISTRATOR, "password": group.password, "ca": group.tls and group.tls["ca"]}
    return connect(address, login, seconds)


def fields_of(answer: list[str]) -> Json:
    """Sentinel answers with names and values in turn."""
    return dict(zip(answer[::2], answer[1::2], strict=True))
