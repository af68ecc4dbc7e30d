"""The master copies a server from outside the group: one that is being moved in, or a pod that has loaded a backup."""

import re

from redis import Redis

from howdah_redis.group import Group, Json
from howdah_redis.settings import apply_network

# The server marks its warnings with #.
WARNING = re.compile(r"^\d+:S .*? # (.*)")


class Upstream:
    def __init__(self) -> None:
        self.described: Json | None = None
        self._warning: str | None = None

    def note(self, line: str) -> None:
        if warned := WARNING.match(line):
            self._warning = warned[1][:300]

    def follow(self, group: Group, server: Redis, info: Json) -> bool:
        """Tells whether it has begun anew, so that `info` is out of date."""
        wanted = group.upstream
        if not wanted or (wanted == self.described and info["role"] != "master"):
            return False
        self.described, self._warning = wanted, None
        apply_network(group, server, wanted)
        server.replicaof(*wanted["address"])
        return True

    def leave(self, group: Group, server: Redis, *master: object) -> None:
        server.replicaof(*master)
        self.described = None
        apply_network(group, server, None)

    def report(self, info: Json) -> Json:
        if not self.described:
            return {}
        is_linked, is_syncing = info["master_link_status"] == "up", bool(info["master_sync_in_progress"])
        if is_linked:
            self._warning = None
        is_copied = is_linked and not info["aof_rewrite_in_progress"] and not info["aof_rewrite_scheduled"]
        state = {"id": self.described["id"], "isCopied": is_copied, "isSyncing": is_syncing}
        problem = {"problem": self._warning} if self._warning and not is_syncing else {}
        return {"upstream": state | problem, "writeRefusal": "Copying"}
