"""Runs one Sentinel. It keeps no file across starts, and is told each time of exactly today's servers and peers."""

import hashlib
import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from redis import Redis, RedisError

from howdah_redis import clients
from howdah_redis.conf import write_conf
from howdah_redis.group import NAME, Address, Group, Json
from howdah_redis.member import replicas_of
from howdah_redis.paths import CONFIG, RUN, SERVER, SOCKET
from howdah_redis.pod import INSTANCE, MEMBER, Pod, server_pods
from howdah_redis.sentinels import Choice, Sentinels, choice_of
from howdah_redis.tls import listening

PORT = 26379
LOOK_EVERY_SECONDS = 0.5
# Each waits this much longer than the last before it restarts, so that the others are up meanwhile.
STAGGER_SECONDS = 3

type Lines = list[Sequence[object]]


def _id_of(group: Group, name: str) -> str:
    return hashlib.sha1(f"{group.master_name} {name}".encode()).hexdigest()


def _reports(group: Group) -> dict[str, Json]:
    """What each server's pod says."""
    with suppress(OSError):
        pods = server_pods(group)
        return {pod["labels"][INSTANCE]: json.loads(pod.get("annotations", {}).get(MEMBER, "{}")) for pod in pods}
    return {}


def _published(group: Group, only_first: bool) -> Iterator[Choice]:
    """The masters that the servers' pods tell of."""
    for said in _reports(group).values():
        is_master = said.get("isFirst") or said.get("isConfirmed")
        master = said.get("address") if is_master else said.get("master")
        if master and (said.get("isFirst") or not only_first):
            yield Choice(said["epoch"], Address(*master))


def _server_addresses(group: Group) -> dict[str, Address]:
    listed = {peer.name: address for peer in group.servers if (address := group.announced(peer))}
    said = {name: Address(*report["address"]) for name, report in _reports(group).items() if report.get("address")}
    return listed | {name: address for name, address in said.items() if group.is_announced(address)}


def _fixed_lines(group: Group) -> Lines:
    """A change of these takes a restart."""
    described, own = group.described["sentinel"], group.own_address() or Address("", 0)
    return [
        *{**listening(group, PORT), "dir": RUN, "unixsocket": SOCKET, "pidfile": ""}.items(),
        *(("user", name, *rules) for name, rules in described["users"].items()),
        ("sentinel", "myid", _id_of(group, NAME)),
        ("sentinel", "announce-ip", own.host),
        ("sentinel", "announce-port", own.port),
        ("sentinel", "sentinel-user", clients.ADMINISTRATOR),
        ("sentinel", "sentinel-pass", group.password),
        *(("sentinel", name, group.master_name, value) for name, value in described["settings"].items()),
    ]


def _monitoring_lines(group: Group, choice: Choice) -> Lines:
    """One that knew of no peer could fail over alone, and one that knew of no replica not at all."""
    name, servers, master = group.master_name, _server_addresses(group), group.server_at(choice.master)
    address = servers.pop(master or "", choice.master)
    peers = {peer.name: at for peer in group.sentinels if peer.name != NAME and (at := group.announced(peer))}
    return [
        ("sentinel", "monitor", name, *address, group.described["sentinel"]["quorum"]),
        ("sentinel", "config-epoch", name, choice.epoch),
        ("sentinel", "current-epoch", choice.epoch),
        *(("sentinel", "known-replica", name, *at) for at in servers.values()),
        *(("sentinel", "known-sentinel", name, *at, _id_of(group, peer)) for peer, at in peers.items()),
    ]


def _outside_replicas(group: Group, master: Address) -> set[Address]:
    """Those that copy the master and are no members. A Sentinel would learn of them again after each restart."""
    with suppress(RedisError), closing(clients.remote(group, master)) as server:
        attached = (Address(each["ip"], each["port"]) for each in replicas_of(server.info()))
        return {address for address in attached if not group.server_at(address)}
    return set()


def _has_strangers(group: Group, sentinel: Redis, choice: Choice) -> bool:
    """It lists an address that nobody announces, or somebody twice. It would never forget that by itself."""

    def listed(kind: str) -> list[Address]:
        known = map(clients.fields_of, sentinel.execute_command("SENTINEL", kind, group.master_name))
        return [Address(each["ip"], int(each["port"])) for each in known]

    replicas = set(listed("REPLICAS"))
    if not all(map(group.server_at, replicas)) and group.server_at(choice.master):
        replicas -= _outside_replicas(group, choice.master)
    names = [group.server_at(at) if group.is_announced(at) else None for at in (choice.master, *replicas)]
    names += [next((peer.name for peer in group.sentinels if peer.is_at(at)), None) for at in listed("SENTINELS")]
    return None in names or len(set(names)) < len(names)


class SentinelSupervisor:
    def __init__(self, pod: Pod, peers: Sentinels) -> None:
        self._pod, self._peers = pod, peers
        self._choice: Choice | None = None
        self._checked: tuple[str, str] | None = None

    def run(self) -> int:
        while group := self._await_master():
            loaded = _fixed_lines(group)
            write_conf(group, [*_monitoring_lines(group, self._choice or Choice(0, Address("", 0))), *loaded])
            process = subprocess.Popen([SERVER, CONFIG, "--sentinel"])
            self._watch(process, loaded)
            if process.poll() is not None:
                return process.returncode
            process.terminate()
            process.wait()
        return 0

    def _await_master(self) -> Group | None:
        began = time.monotonic()
        while not self._pod.is_ending:
            group = Group()
            peers = self._peers.latest(group)
            # What a peer or this Sentinel itself has seen comes before what a pod of the same epoch says.
            known = [*filter(None, (self._choice, peers)), *_published(group, only_first=False)]
            if known and group.own_address() and (self._choice or time.monotonic() - began > 0.2):
                self._choice = max(known, key=lambda each: (each.epoch, bool(group.server_at(each.master))))
                return group
            self._pod.publish({"state": "waiting", "configVersion": group.version})
            time.sleep(0.3 if time.monotonic() - began < 20 else 2)
        return None

    def _watch(self, process: subprocess.Popen[bytes], loaded: Lines) -> None:
        """Returns when the Sentinel has ended, or must start again."""
        sentinel, due_since, version = clients.local(), None, None
        while process.poll() is None and not self._pod.is_ending:
            time.sleep(LOOK_EVERY_SECONDS if self._pod.is_ready else 0.1)
            group = Group()
            try:
                self._choice = choice = choice_of(sentinel, group.master_name)
                master = clients.fields_of(sentinel.execute_command("SENTINEL", "MASTER", group.master_name))
                if int(master["quorum"]) != (quorum := group.described["sentinel"]["quorum"]):
                    sentinel.execute_command("SENTINEL", "SET", group.master_name, "quorum", quorum)
                is_due = loaded != _fixed_lines(group) or _has_strangers(group, sentinel, choice)
            except RedisError:
                self._pod.is_ready = False
                continue
            if self._learns_of_first_master(group, master, choice):
                return
            version = version if is_due else group.version
            self._pod.is_ready = True
            state = {"epoch": choice.epoch, "master": choice.master, "address": group.own_address()}
            self._pod.publish({"state": "running", "configVersion": version, **state})
            due_since = (due_since or time.monotonic()) if is_due else None
            turn = 1 + next((index for index, peer in enumerate(group.sentinels) if peer.name == NAME), 0)
            if (
                due_since
                and time.monotonic() - due_since > turn * STAGGER_SECONDS
                and "failover" not in master["flags"]
            ):
                return

    def _learns_of_first_master(self, group: Group, master: Json, choice: Choice) -> bool:
        """After a full stop or a restore, the master has a higher epoch that no Sentinel gave it."""
        is_same = master["flags"] == "master" and master["role-reported"] == "master"
        # A quick restore falls between two of a Sentinel's questions to the master, but it changes the group's file.
        now = master["runid"], group.version
        if is_same and now == self._checked and not group.described["isSwitching"]:
            return False
        self._checked = now
        first = max(_published(group, only_first=True), default=choice)
        self._choice = first if first.epoch > choice.epoch else choice
        return first.epoch > choice.epoch
