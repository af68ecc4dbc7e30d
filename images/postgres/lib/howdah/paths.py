"""Where things are in the container, and where it listens."""

import os
from pathlib import Path

DATA = Path(os.environ["PGDATA"])
# Filled here and then renamed, so that a half-made data directory is never taken for a whole one.
UNFINISHED_DATA = DATA.with_name("unfinished")
INCOMING_DATA = DATA.with_name("incoming")
# The copy that a major upgrade works on, and the old programs. It stays until the new version has served.
UPGRADE = DATA.with_name("upgrade")
# It exists from an import that brought unlogged tables until the first start.
HAS_UNLOGGED_ROWS = DATA.with_name("has-unlogged-rows")
# It exists from the start of a rewind until PostgreSQL may start again.
REWINDING = DATA.with_name("rewinding")
# It is there only with walStorage.
WAL_VOLUME = Path("/howdah/wal")
WAL_DISK = WAL_VOLUME if WAL_VOLUME.exists() else DATA.parent
# The WAL that a former primary has yet to archive. Segments are renamed into it.
LEFTOVERS = WAL_DISK / "leftovers"
# While there are any, the archiver keeps saying here which repositories they are still for.
LEFTOVERS_STATE = Path("/run/howdah/leftovers.json")
# WAL that was fetched from a repository before PostgreSQL asked for it.
PREFETCHED = DATA.with_name("prefetched")
# WAL that is streamed for a new clone while it replays what came with it.
RECEIVED = DATA.with_name("received")
RUN = Path("/run/howdah")
# It leads to the container's output.
OUTPUT = RUN / "output"
# A standby's backup takes this lock on its primary too, so no two write to a repository at once.
BACKUP_LOCKS = RUN / "backup-locks"
# The operator touches it before a stop that no start follows.
LAST_STOP = RUN / "last-stop"
# It exists while this member may take WAL from a repository.
CATCH_UP = RUN / "catch-up.json"
# A task of this pod has filled the volume, and its data appears whole.
FILLED = RUN / "filled"
TLS = Path("/etc/howdah/tls")
PATRONI_CONFIG = RUN / "patroni.yaml"
DEFAULT_PARAMETERS = RUN / "defaults.conf"
# Behind NAT, a host may not reach itself by its own address.
LOOPBACK = "::1" if ":" in os.environ.get("HOWDAH_ADDRESS", "") else "127.0.0.1"
POSTGRES_PORT = int(os.environ.get("PGPORT", 5432))
PATRONI_PORT = int(os.environ.get("HOWDAH_PATRONI_PORT", 8008))
METRICS_PORT = int(os.environ.get("HOWDAH_METRICS_PORT", 9187))
# A pooler's, where the primary asks it to hold its clients.
HOLD_PORT = 8009
WAL = DATA / "pg_wal"
# Written by the operator, from the manifest and the user's Secrets. It changes while the pod runs.
REMOTES = Path("/etc/howdah/remotes")
# It exists while monitoring is on.
QUERIES = Path("/etc/howdah/monitoring/queries.json")
# Off the data volume, so that no backup has it and it cannot fill that.
LOG = Path("/tmp/log")
# What the container has printed. It is beside the data directory, so it outlives the pod and no backup has it.
KEPT_LOG = DATA.with_name("howdah-log")
# It exists while the operator has asked Patroni for a switchover or a restart.
PLANNED_STOP = RUN / "planned-stop"
