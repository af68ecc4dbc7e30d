"""Where things are in the container, and where it listens."""

import os
from pathlib import Path

DATA = Path(os.environ["PGDATA"])
# Filled here and then renamed, so that a half-made data directory is never taken for a whole one.
UNFINISHED_DATA = DATA.with_name("unfinished")
INCOMING_DATA = DATA.with_name("incoming")
RUN = Path("/run/howdah")
TLS = Path("/etc/howdah/tls")
PATRONI_CONFIG = RUN / "patroni.yaml"
DEFAULT_PARAMETERS = RUN / "defaults.conf"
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
# It exists while the operator has asked Patroni for a switchover or a restart.
PLANNED_STOP = RUN / "planned-stop"
