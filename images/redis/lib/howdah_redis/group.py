"""The group as the operator describes it, in a mounted Secret. See src/api/redis/contract.ts."""

import json
import os
from typing import Any, NamedTuple

from howdah_redis.paths import GROUP

type Json = dict[str, Any]

NAME: str = os.environ["HOWDAH_INSTANCE"]


class Address(NamedTuple):
    host: str
    port: int


class Peer(NamedTuple):
    """A server or a Sentinel, and the address of its own Service."""

    name: str
    address: Address


def _peers(described: list[Json]) -> list[Peer]:
    return [Peer(each["name"], Address(*each["address"])) for each in described]


class Group:
    def __init__(self) -> None:
        self.described: Json = json.loads(GROUP.read_bytes())
        self.version: str = self.described["version"]
        self.master_name: str = self.described["masterName"]
        self.password: str = self.described["adminPassword"]
        self.servers, self.sentinels = _peers(self.described["servers"]), _peers(self.described["sentinels"])

    def named(self, name: str) -> Peer | None:
        return next((peer for peer in self.servers + self.sentinels if peer.name == name), None)

    def server_at(self, address: Address) -> str | None:
        return next((peer.name for peer in self.servers if peer.address == address), None)

    def own_address(self) -> Address | None:
        own = self.named(NAME)
        return own.address if own else None
