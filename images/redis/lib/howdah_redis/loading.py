"""Loads a backup into a server of its own, which proves it whole before any member's keys are touched."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import suppress

from redis import RedisError

from howdah_redis import clients
from howdah_redis.conf import write_conf
from howdah_redis.group import Group, Json
from howdah_redis.paths import CONFIG, DATA, SERVER, SOCKET
from howdah_redis.pod import READINESS_PORT
from howdah_redis.repository import FILE, Failure, Repository
from howdah_redis.settings import PORT
from howdah_redis.tls import listening

# The keys of a cache that was full may take a little more once they are loaded again.
LEEWAY = 1.1
LOG = DATA / "server.log"
# The server marks its warnings with #. Those that it prints at every start explain nothing.
WARNING = re.compile(r"^\d+:\w .*? # (?!WARNING)(.*)$", re.MULTILINE)


def _choose(repository: Repository, backup: str, tags: list[str]) -> Json:
    stored = repository.snapshots(tags) if repository.exists() else []
    matching = {"latest": stored[-1:], "oldest": stored[:1]}.get(
        backup, [it for it in stored if it["id"].startswith(backup)]
    )
    if matching:
        return matching[0]
    what = f"no backup {backup}" if stored else "no backup of this group" if tags else "no backup"
    raise Failure(f"{repository.location} has {what}")


def _start(group: Group, listeners: dict[str, str]) -> subprocess.Popen[bytes]:
    users = {name: rules for name, rules in group.described["users"].items() if name.startswith(clients.ADMINISTRATOR)}
    settings = {
        "dir": DATA,
        "unixsocket": SOCKET,
        "logfile": LOG,
        "save": "",
        "repl-diskless-sync-delay": 0,
        "maxmemory": group.described["settings"].get(
            "maxmemory", json.loads(os.environ["HOWDAH_DEFAULTS"])["maxmemory"]
        ),
        "databases": group.described["settings"].get("databases", 16),
    }
    logins = (("user", name, *rules) for name, rules in {**users, "default": ["off"]}.items())
    write_conf(group, [*(settings | listeners).items(), *logins])
    return subprocess.Popen([SERVER, CONFIG])


def _await_loaded(process: subprocess.Popen[bytes], name: str) -> Json:
    while process.poll() is None:
        with suppress(RedisError):
            if not (info := clients.local().info())["loading"]:
                return dict(info)
        time.sleep(0.1)
    warnings = WARNING.findall(LOG.read_text(errors="replace"))
    raise Failure(f"The backup {name} does not load: {warnings[0] if warnings else 'the server was killed'}")


def _load(repository: Repository, request: Json, listeners: dict[str, str]) -> tuple[subprocess.Popen[bytes], str]:
    chosen = _choose(repository, request["backup"], request["tags"])
    name = chosen["short_id"]
    try:
        with (DATA / FILE).open("wb") as dump:
            repository.run("dump", "--no-lock", chosen["id"], f"/{FILE}", output=dump)
    except Failure as failure:
        raise Failure(f"The backup {name} cannot be read, and may be damaged: {failure}") from None
    process = _start(Group(), listeners)
    info = _await_loaded(process, name)
    if any(0 < limit < info["used_memory"] for limit in (request["memoryBytes"], info["maxmemory"] * LEEWAY)):
        raise Failure(
            f"The backup {name} takes {info['used_memory_human']} of memory: raise the memory limit or maxmemory"
        )
    # A server stores what it is sent, and then writes its AOF anew.
    if 0 < request["diskBytes"] < (needed := 2 * (DATA / FILE).stat().st_size):
        raise Failure(f"The backup {name} needs {needed >> 20} MiB of each volume: raise storage.size")
    return process, f"The backup {name} of {chosen['time'][:19]}Z loads, with {info['rdb_last_load_keys_loaded']} keys"


def drill(repository: Repository, request: Json) -> Json:
    return {"message": _load(repository, request, {"port": "0"})[1]}


def serve(repository: Repository, request: Json) -> Json:
    """Until the pod is deleted."""
    process, message = _load(repository, request, listening(Group(), PORT))
    print(f"howdah: {message}")
    with socket.create_server(("", READINESS_PORT)) as readiness:
        readiness.settimeout(1)
        while process.poll() is None:
            with suppress(TimeoutError):
                readiness.accept()[0].close()
    raise Failure("The server that had loaded the backup has stopped")
