"""Proves that the group has every write of the server that it follows, and that no more will come."""

import time
from contextlib import suppress

from redis import Redis, RedisError, ResponseError

from howdah_redis import clients, member
from howdah_redis.group import Address, Group

# No server has that many replicas, so it refuses writes, and goes on answering reads.
REFUSING: dict[str, str] = {"min-replicas-to-write": "1000", "min-replicas-max-lag": "10"}
PATIENCE_SECONDS = 10
QUIET_SECONDS = 2


class Unfinished(Exception):
    pass


def _stop_writes(source: Redis) -> dict[str, str] | None:
    """Gives the settings that it had, unless it lets none be changed."""
    with suppress(ResponseError):
        before: dict[str, str] = {name: source.config_get(name)[name] for name in REFUSING}
        for name, value in REFUSING.items():
            source.config_set(name, value)
        return before
    return None


def _await_quiet(source: Redis, deadline: float) -> None:
    while time.monotonic() < deadline:
        offset = source.info()["master_repl_offset"]
        time.sleep(QUIET_SECONDS)
        if source.info()["master_repl_offset"] == offset:
            return
    raise Unfinished("it lets no CONFIG SET stop its writes, and they go on. Stop its clients first")


def _await_last_write(source: Redis, deadline: float) -> None:
    last, server = source.info(), clients.local()
    while time.monotonic() < deadline:
        own = server.info()
        offsets = [own["master_repl_offset"], *(each["offset"] for each in member.replicas_of(own))]
        if own["master_replid"] == last["master_replid"] and min(offsets) >= last["master_repl_offset"]:
            return
        time.sleep(0.02)
    raise Unfinished(f"the group did not catch up within {PATIENCE_SECONDS} s")


def catch_up() -> str:
    upstream = Group().upstream
    if not upstream:
        raise Unfinished("The group follows no other server")
    address, deadline, before = Address(*upstream["address"]), time.monotonic() + PATIENCE_SECONDS, None
    source = clients.connect(address, upstream["login"], 3)
    try:
        if source.info()["role"] != "master":
            raise Unfinished("it is a replica, whose master may take writes that it does not have yet")
        if not (before := _stop_writes(source)):
            _await_quiet(source, deadline)
        _await_last_write(source, deadline)
    except (Unfinished, RedisError) as error:
        with suppress(RedisError):
            for name, value in (before or {}).items():
                source.config_set(name, value)
        raise Unfinished(f"The group goes on following {address.host}: {error}") from None
    left = "refuses writes until its min-replicas-to-write is put back" if before else "was idle, but is open to writes"
    return f"Took over from {address.host}, which {left}"
