"""Gives the server its settings and users: in a file at its start, and by commands from then on."""

import json
import os
import time
from collections.abc import Sequence
from itertools import chain

from redis import Redis, ResponseError

from howdah_redis.clients import ADMINISTRATOR
from howdah_redis.group import Address, Group, Json
from howdah_redis.paths import DATA, PASSWORD, SOCKET
from howdah_redis.tls import file_with, listening
from howdah_redis.trial import Rejected, is_immutable, trial_server

PORT = 6379
CHECK_EVERY_SECONDS = 60


def _chosen(group: Group) -> dict[str, str]:
    return {**json.loads(os.environ["HOWDAH_DEFAULTS"]), **group.described["settings"]}


def _network(group: Group, upstream: Json | None = None) -> dict[str, str]:
    """How the server is reached, and how it logs in to its master."""
    settings = listening(group, PORT) | {name: _chosen(group)[name] for name in ("masteruser", "masterauth")}
    if address := group.own_address():
        settings |= {"replica-announce-ip": address.host, "replica-announce-port": str(address.port)}
    if login := upstream and upstream.get("login"):
        trust = {"tls-replication": "yes", "tls-ca-cert-file": file_with(login["ca"])} if "ca" in login else {}
        settings |= {"masteruser": login["username"], "masterauth": login["password"], "tls-replication": "no"} | trust
    return settings


def apply_network(group: Group, server: Redis, upstream: Json | None) -> None:
    wanted = _network(group, upstream)
    found = server.config_get(*wanted)
    changes = {name: value for name, value in wanted.items() if found.get(name) != value}
    if changes:
        # At once, since a certificate only loads with its key.
        server.execute_command("CONFIG", "SET", *chain(*changes.items()))
    if "port" in changes:
        for kind in ("normal", "pubsub", "replica"):
            server.client_kill_filter(_type=kind)
    if changes.keys() & {"port", "replica-announce-ip", "replica-announce-port"}:
        server.client_kill_filter(_type="master")


class Settings:
    def __init__(self, group: Group, local_users: dict[str, list[str]]) -> None:
        self._local_users = local_users
        self.version = group.version
        self.pending_restart: list[str] = []
        self.problem: str | None = None
        self._names = set(_chosen(group))
        self._own_hashes: dict[str, set[str]] = {}
        self._effective: dict[str, str] = {}
        self._checked_at = time.monotonic()

    def _users(self, group: Group) -> dict[str, list[str]]:
        """Howdah's own keep their earlier passwords, since the other pods get a new one a moment later."""
        users: dict[str, list[str]] = dict(group.described["users"])
        for name in filter(lambda name: name.startswith(ADMINISTRATOR), users):
            self._own_hashes.setdefault(name, set()).update(rule for rule in users[name] if rule.startswith("#"))
            users[name] = [*users[name], *self._own_hashes[name]]
        return users | self._local_users

    def lines(self, group: Group, master: Address | None) -> list[Sequence[object]]:
        fixed = {
            "dir": DATA,
            "unixsocket": SOCKET,
            "pidfile": "",
            "replica-priority": 0 if master else 100,
        }
        return [
            *{**_chosen(group), **_network(group), **fixed}.items(),
            *(("user", name, *rules) for name, rules in self._users(group).items()),
            *([("replicaof", *master)] if master else []),
        ]

    def keep(self, group: Group, server: Redis, upstream: Json | None) -> None:
        """Applies what has changed, and each minute undoes what was changed by hand."""
        is_due = time.monotonic() - self._checked_at > CHECK_EVERY_SECONDS
        if group.version == self.version and not is_due:
            return
        self._checked_at, self.problem = time.monotonic(), None
        try:
            self._apply_users(group, server)
            apply_network(group, server, upstream)
            self._apply_settings(group, server)
        except (Rejected, ResponseError) as error:
            self.problem = str(error)
        self.version = group.version

    def _apply_users(self, group: Group, server: Redis) -> None:
        users = self._users(group)
        for name, rules in users.items():
            server.execute_command("ACL", "SETUSER", name, "reset", *rules)
        PASSWORD.write_text(group.password)
        for name in set(server.acl_users()).difference(users):
            server.acl_deluser(name)

    def _apply_settings(self, group: Group, server: Redis) -> None:
        chosen = _chosen(group)
        if group.version != self.version or not self._effective:
            # That has the default of a setting that was removed, and each value in the form that a server gives it.
            self._names |= set(chosen)
            with trial_server(chosen) as trial:
                self._effective = trial.config_get(*self._names)
        wanted = {name: value for name, value in self._effective.items() if name not in _network(group)}
        found, pending = server.config_get(*wanted), []
        for name in sorted(name for name, value in wanted.items() if found.get(name) != value):
            try:
                server.config_set(name, wanted[name])
            except ResponseError as error:
                if not is_immutable(error):
                    raise
                pending.append(name)
        self.pending_restart = pending
