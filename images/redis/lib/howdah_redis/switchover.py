"""A switchover that loses nothing.

After SENTINEL FAILOVER alone, the old master would take writes for ten seconds more. So the servers first swap their
roles themselves, with writes paused, and the Sentinels are then made to choose the same one.
"""

import fcntl
import time
from collections.abc import Callable
from contextlib import suppress

from redis import Redis, RedisError

from howdah_redis import clients, member
from howdah_redis.group import NAME, Address, Group, Json
from howdah_redis.paths import RUN
from howdah_redis.sentinels import choice_of

PRIORITY = 100
PREFERRED = 1
CATCH_UP_MS = 2000
# A Sentinel asks each server every 10 s.
SENTINEL_SECONDS = 12


class Refusal(Exception):
    pass


def _holds_within(seconds: float, holds: Callable[[], object]) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(RedisError):
            if holds():
                return True
        time.sleep(0.02)
    return False


def _sentinel_that_agrees(group: Group) -> Redis:
    for peer in group.sentinels:
        with suppress(RedisError):
            sentinel = clients.remote(group, peer.address)
            if group.server_at(choice_of(sentinel, group.master_name).master) == NAME:
                return sentinel
    raise Refusal(f"no Sentinel answers that has {NAME} for the master")


def _candidates(group: Group, info: Json) -> dict[str, Address]:
    """Those that are in sync, the furthest first."""
    online = sorted(
        (each for each in member.replicas_of(info) if each["state"] == "online"), key=lambda r: -r["offset"]
    )
    return {name: at for each in online if (name := group.server_at(at := Address(each["ip"], each["port"])))}


def _would_choose(group: Group, server: Redis, sentinel: Redis, target: str) -> bool:
    master = clients.fields_of(sentinel.execute_command("SENTINEL", "MASTER", group.master_name))
    known = map(clients.fields_of, sentinel.execute_command("SENTINEL", "REPLICAS", group.master_name))
    usable = [
        (int(each["slave-priority"]), group.server_at(Address(each["ip"], int(each["port"]))))
        for each in known
        if each["flags"] == "slave" and each["slave-priority"] != "0"
    ]
    # Sentinel asks again just before it chooses, and may then find that a replica which it passed over has synced.
    if server.info()["connected_slaves"] > 1 and (PREFERRED, target) not in usable:
        return False
    best = min((priority for priority, _ in usable), default=None)
    return "failover" not in master["flags"] and {name for priority, name in usable if priority == best} == {target}


def _swap(server: Redis, target: str, address: Address) -> None:
    server.execute_command("FAILOVER", "TO", *address, "TIMEOUT", CATCH_UP_MS)
    if not _holds_within(2 * CATCH_UP_MS / 1000, lambda: server.info()["master_failover_state"] == "no-failover"):
        # The target has gone silent, and writes would stay paused.
        server.execute_command("FAILOVER", "ABORT")
    if server.info()["role"] == "master":
        raise Refusal(f"{target} did not catch up within {CATCH_UP_MS} ms")


def _hand_over(group: Group, server: Redis, sentinel: Redis, target: str, address: Address) -> None:
    if not _holds_within(SENTINEL_SECONDS, lambda: _would_choose(group, server, sentinel, target)):
        raise Refusal(f"Sentinel would not choose {target}")
    _swap(server, target, address)
    _holds_within(5, lambda: sentinel.execute_command("SENTINEL", "FAILOVER", group.master_name))
    if not _holds_within(5, lambda: group.server_at(choice_of(sentinel, group.master_name).master) == target):
        raise Refusal(f"{target} has taken over, but Sentinel does not say so yet")


def _switch_over(group: Group, named: str | None) -> None:
    server = clients.local()
    if (info := server.info())["role"] != "master":
        raise Refusal(f"{NAME} is not the master")
    candidates = _candidates(group, info)
    target = named or next(iter(candidates), None)
    if target not in candidates:
        raise Refusal(f"{named} is not in sync" if named else "no replica is in sync")
    sentinel = _sentinel_that_agrees(group)
    replicas = {name: clients.remote(group, address) for name, address in candidates.items()}
    try:
        for name, replica in replicas.items():
            replica.config_set("replica-priority", PREFERRED if name == target else PRIORITY)
        _hand_over(group, server, sentinel, target, candidates[target])
    finally:
        with suppress(RedisError):
            clients.remote(group, candidates[target]).config_set("replica-priority", PRIORITY)


def switch_over(target: str | None = None) -> None:
    with (RUN / "switchover.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            _switch_over(Group(), target)
        except RedisError as error:
            raise Refusal(str(error)) from None
