from pathlib import Path

SERVER = "/usr/local/libexec/redis-server"
CLI = "/usr/local/libexec/redis-cli"
DATA = Path("/data")
RUN = Path("/run/howdah")
SOCKET: Path = RUN / "redis.sock"
CONFIG: Path = RUN / "redis.conf"
PASSWORD: Path = RUN / "password"
GROUP = Path("/etc/howdah/group/group.json")
