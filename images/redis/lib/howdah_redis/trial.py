"""A throwaway server, which nothing can reach. It says whether settings are valid, and what they come to."""

import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis, ResponseError

from howdah_redis.clients import without_login
from howdah_redis.conf import conf_of
from howdah_redis.group import Json
from howdah_redis.paths import SERVER


class Rejected(Exception):
    pass


def _complaint(output: str) -> str:
    quoted = re.search(r""">>> '"([^"]*)" (.*)'\n(.*)""", output)
    if not quoted:
        return output.strip().rpartition("\n")[2]
    name, value, why = quoted.groups()
    return f"there is no setting {name}" if why.startswith("Bad directive") else f"{name} cannot be {value}: {why}"


@contextmanager
def trial_server(settings: dict[str, str]) -> Iterator[Redis]:
    with TemporaryDirectory() as directory:
        conf, socket, log = (Path(directory, name) for name in ("conf", "socket", "log"))
        conf.write_text(conf_of([*settings.items(), ("port", 0), ("unixsocket", socket), ("dir", directory)]))
        with log.open("w") as output:
            process = subprocess.Popen([SERVER, conf], stdout=output, stderr=output)
        try:
            while not socket.exists():
                if process.poll() is not None:
                    raise Rejected(_complaint(log.read_text(errors="replace")))
                time.sleep(0.01)
            time.sleep(0.01)
            with closing(without_login(socket)) as server:
                yield server
        finally:
            process.kill()
            process.wait()


def is_immutable(error: ResponseError) -> bool:
    return "immutable" in str(error) or "protected" in str(error)


def _takes_restart(server: Redis, name: str) -> bool:
    try:
        server.config_set(name, server.config_get(name).get(name, ""))
    except ResponseError as error:
        return is_immutable(error)
    return False


def refusals_of(settings: dict[str, str], users: dict[str, list[str]], changed: Sequence[str] = ()) -> Json:
    refusals: Json = {"users": {}}
    try:
        with trial_server(settings) as server:
            # A server takes a name with a dot for a module's, and other words for commands of its configuration file.
            if unknown := [name for name in settings if not server.config_get(name)]:
                refusals["settings"] = f"there is no setting {unknown[0]}"
    except Rejected as rejected:
        refusals["settings"] = str(rejected)
    with trial_server({}) as server:
        refusals["immutable"] = [name for name in changed if _takes_restart(server, name)]
        for name, rules in users.items():
            try:
                server.execute_command("ACL", "SETUSER", "trial", "reset", *rules)
            except ResponseError as error:
                refusals["users"][name] = str(error)
    return refusals
