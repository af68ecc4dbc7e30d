"""Proves that the group has every write of the server that it follows, and that no more will come."""

import json
import time
from contextlib import suppress

from redis import Redis, RedisError, ResponseError

from howdah_redis import clients, member
from howdah_redis.group import Address, Group
from howdah_redis.paths import RUN

# No server has that many replicas, so it refuses writes, and goes on answering reads.
REFUSING: dict[str, str] = {"min-replicas-to-write": "1000", "min-replicas-max-lag": "10"}
BEFORE = RUN / "before-cutover.json"
PATIENCE_SECONDS = 10
QUIET_SECONDS = 2


class Unfinished(Exception):
    pass


def _stop_writes(source: Redis) -> bool:
    """False if it lets no setting be changed."""
    with suppress(ResponseError):
        before = {name: source.config_get(name)[name] for name in REFUSING}
        # An earlier attempt may have been cut short.
        if before != REFUSING:
            BEFORE.write_text(json.dumps(before))
        for name, value in REFUSING.items():
            source.config_set(name, value)
        return True
    BEFORE.unlink(missing_ok=True)
    return False


def _allow_writes(source: Redis) -> None:
    with suppress(RedisError, FileNotFoundError):
        for name, value in json.loads(BEFORE.read_bytes()).items():
            source.config_set(name, value)
        BEFORE.unlink()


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
    address, deadline = Address(*upstream["address"]), time.monotonic() + PATIENCE_SECONDS
    source = clients.connect(address, upstream["login"], 3)
    try:
        if source.info()["role"] != "master":
            raise Unfinished("it is a replica, whose master may take writes that it does not have yet")
        if not (is_stopped := _stop_writes(source)):
            _await_quiet(source, deadline)
        _await_last_write(source, deadline)
    except (Unfinished, RedisError) as error:
        _allow_writes(source)
        warning = ". It may refuse writes until its min-replicas-to-write is put back" if BEFORE.exists() else ""
        raise Unfinished(f"The group goes on following {address.host}: {error}{warning}") from None
    left = (
        "refuses writes until its min-replicas-to-write is put back"
        if is_stopped
        else "was idle, but is open to writes"
    )
    return f"Took over from {address.host}, which {left}"
