"""A client of the master's Service stays on its connection when that server is demoted, and is refused every write."""

from redis import Redis

from howdah_redis.group import Json

# These are no writes themselves, but may hold some.
WRAPPERS: set[str] = {"eval", "evalsha", "fcall", "multi", "exec"}


class Writers:
    def __init__(self) -> None:
        self._refused = 0

    def close_all(self, server: Redis) -> None:
        for kind in ("normal", "pubsub"):
            server.client_kill_filter(_type=kind)

    def close_refused(self, server: Redis, info: Json) -> None:
        """The Service takes a moment to move, so some come back to a server that has just closed them."""
        refused = info.get("errorstat_READONLY", {}).get("count", 0)
        if refused != self._refused:
            writes = WRAPPERS.union(server.acl_cat("write"))
            for client in server.client_list(_type="normal"):
                if client["cmd"] in writes:
                    server.client_kill_filter(_id=client["id"])
        self._refused = refused
