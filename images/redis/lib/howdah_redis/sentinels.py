"""Who the Sentinels say the master is."""

import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

from redis import Redis, RedisError

from howdah_redis.clients import fields_of, remote
from howdah_redis.group import Address, Group

FRESH_SECONDS = 3
ASK_EVERY_SECONDS = 1
HURRIED_SECONDS = 0.05


class Choice(NamedTuple):
    """Each failover has a higher epoch than the last."""

    epoch: int
    master: Address


def choice_of(sentinel: Redis, master_name: str) -> Choice:
    # In a failover, the first answer has the new epoch beside the old address.
    epoch = fields_of(sentinel.execute_command("SENTINEL", "MASTER", master_name))["config-epoch"]
    host, port = sentinel.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", master_name)
    return Choice(int(epoch), Address(host, int(port)))


def is_master(group: Group, address: Address) -> bool:
    """It answers, and has loaded its data. One that copies a server from outside the group counts."""
    with suppress(RedisError), closing(remote(group, address)) as server:
        info = server.info()
        is_copying = group.upstream and [info.get("master_host"), info.get("master_port")] == group.upstream["address"]
        return bool((info["role"] == "master" or is_copying) and not info["loading"])
    return False


class Sentinels:
    """Asks each in a thread of its own, so that one which is down delays nothing."""

    def __init__(self) -> None:
        self.is_hurried = False
        self._group = Group()
        self._threads: dict[str, threading.Thread] = {}
        self._answers: dict[str, tuple[float, Choice]] = {}

    def latest(self, group: Group) -> Choice | None:
        self._group = group
        for peer in group.sentinels:
            if not (thread := self._threads.get(peer.name)) or not thread.is_alive():
                self._threads[peer.name] = threading.Thread(target=self._follow, args=[peer.name], daemon=True)
                self._threads[peer.name].start()
        fresh = (choice for at, choice in list(self._answers.values()) if time.monotonic() - at < FRESH_SECONDS)
        return max(fresh, default=None)

    def _follow(self, name: str) -> None:
        while peer := (group := self._group).named(name):
            with suppress(RedisError), closing(remote(group, peer.address)) as sentinel:
                while self._group.version == group.version:
                    # The time from before the question, so that an answer does not outlast a freeze.
                    self._answers[name] = time.monotonic(), choice_of(sentinel, group.master_name)
                    self._rest()
            time.sleep(0.3)

    def _rest(self) -> None:
        for _ in range(round(ASK_EVERY_SECONDS / HURRIED_SECONDS)):
            time.sleep(HURRIED_SECONDS)
            if self.is_hurried:
                return
