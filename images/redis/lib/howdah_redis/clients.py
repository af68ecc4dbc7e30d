"""Connections as the administrator. None tries anything twice, since its caller must learn of a failure at once."""

from pathlib import Path

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from howdah_redis.group import Address, Group, Json
from howdah_redis.paths import PASSWORD, SOCKET

ADMINISTRATOR = "howdah"


def _client(seconds: float, **options: object) -> Redis:
    return Redis(
        socket_timeout=seconds,
        retry=Retry(NoBackoff(), 0),
        decode_responses=True,
        encoding_errors="replace",
        lib_name=None,
        lib_version=None,
        **options,
    )


def local(seconds: float = 2) -> Redis:
    return _client(seconds, unix_socket_path=str(SOCKET), username=ADMINISTRATOR, password=PASSWORD.read_text())


def without_login(socket: Path) -> Redis:
    return _client(5, unix_socket_path=str(socket))


def remote(group: Group, address: Address, seconds: float = 1) -> Redis:
    login = {"username": ADMINISTRATOR, "password": group.password}
    return _client(seconds, host=address.host, port=address.port, socket_connect_timeout=seconds, **login)


def fields_of(answer: list[str]) -> Json:
    """Sentinel answers with names and values in turn."""
    return dict(zip(answer[::2], answer[1::2], strict=True))
