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
    node_port: int | None
    node_host: str | None

    def is_at(self, address: Address) -> bool:
        """Every node has its node port."""
        return address == self.address or address.port == self.node_port


def _peers(described: list[Json]) -> list[Peer]:
    return [Peer(it["name"], Address(*it["address"]), it.get("nodePort"), it.get("nodeHost")) for it in described]


class Group:
    def __init__(self) -> None:
        self.described: Json = json.loads(GROUP.read_bytes())
        self.version: str = self.described["version"]
        self.master_name: str = self.described["masterName"]
        self.password: str = self.described["adminPassword"]
        self.tls: Json | None = self.described.get("tls")
        self.upstream: Json | None = self.described.get("upstream")
        self.servers, self.sentinels = _peers(self.described["servers"]), _peers(self.described["sentinels"])

    def named(self, name: str) -> Peer | None:
        return next((peer for peer in self.servers + self.sentinels if peer.name == name), None)

    def server_at(self, address: Address) -> str | None:
        return next((peer.name for peer in self.servers if peer.is_at(address)), None)

    def announced(self, peer: Peer) -> Address | None:
        """Where Sentinels are to know it, and send their clients."""
        if not self.described["isExposed"]:
            return peer.address
        return Address(peer.node_host, peer.node_port) if peer.node_host and peer.node_port else None

    def is_announced(self, address: Address) -> bool:
        """A server that has moved announces its new node, whether or not the operator has seen that."""
        if self.described["isExposed"]:
            return any(address.port == peer.node_port for peer in self.servers)
        return any(address == peer.address for peer in self.servers)

    def own_address(self) -> Address | None:
        own = self.named(NAME)
        return self.announced(own._replace(node_host=os.environ["HOWDAH_NODE_HOST"])) if own else None
