"""A client of the master's Service stays on its connection when that server is demoted, and is refused every write."""

import time

from redis import Redis

from howdah_redis.clients import ADMINISTRATOR
from howdah_redis.group import Json

# These are no writes themselves, but may hold or follow some.
WRAPPERS: set[str] = {"eval", "evalsha", "fcall", "multi", "exec", "wait", "waitaof"}
# For every node to learn that the Service has moved.
ROUTING_SECONDS = 30


class Writers:
    def __init__(self) -> None:
        self._refused = 0
        self._routed_until = 0.0

    def close_all(self, server: Redis) -> None:
        for kind in ("normal", "pubsub"):
            server.client_kill_filter(_type=kind)

    def close_refused(self, server: Redis, info: Json, is_labelled_master: bool) -> None:
        """The Service takes a moment to move, so some come back to a server that has just closed them."""
        if is_labelled_master:
            self._routed_until = time.monotonic() + ROUTING_SECONDS
        refused = info.get("errorstat_READONLY", {}).get("count", 0)
        if refused != self._refused:
            writes = WRAPPERS.union(server.acl_cat("write"))
            for client in server.client_list(_type="normal"):
                # Only its last command is known, and a read may have followed the write.
                may_be_misled = time.monotonic() < self._routed_until and not client["user"].startswith(ADMINISTRATOR)
                if may_be_misled or client["cmd"] in writes:
                    server.client_kill_filter(_id=client["id"])
        self._refused = refused
