"""Where things are in the container."""

import os
from pathlib import Path

DATA = Path(os.environ["PGDATA"])
# Filled here and then renamed, so that a half-made data directory is never taken for a whole one.
UNFINISHED_DATA = DATA.with_name("unfinished")
RUN = Path("/run/howdah")
TLS = Path("/etc/howdah/tls")
PATRONI_CONFIG = RUN / "patroni.yaml"
DEFAULT_PARAMETERS = RUN / "defaults.conf"
