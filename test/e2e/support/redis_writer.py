"""Writes with redis-py, through Sentinel and through the Service, until each has had two masters."""

import json
import sys
import time
from contextlib import suppress

from redis import Redis, RedisError, Sentinel

secret = json.loads(sys.argv[1])
login = {"username": secret["username"], "password": secret["password"], "socket_timeout": 1}
sentinels = Sentinel(
    [(secret["sentinelHost"], int(secret["sentinelPort"]))],
    sentinel_kwargs={"password": secret["sentinelPassword"], "socket_timeout": 1},
)
clients = {
    "sentinel": sentinels.master_for(secret["masterName"], **login),
    "service": Redis(secret["host"], int(secret["port"]), **login),
}
masters = {name: set() for name in clients}
deadline = time.monotonic() + 110
while time.monotonic() < deadline and any(len(seen) < 2 for seen in masters.values()):
    for name, client in clients.items():
        with suppress(RedisError):
            masters[name].add(client.pipeline().incr(name).info("server").execute()[1]["run_id"])
    time.sleep(0.05)
json.dump({name: len(seen) for name, seen in masters.items()}, sys.stdout)
