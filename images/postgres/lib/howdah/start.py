"""What a member does before Patroni runs."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

from howdah import wal_volume
from howdah.catch_up import RESTORE_COMMAND
from howdah.files import Json
from howdah.gate import Gate
from howdah.host import REPORT, Etcd
from howdah.kube import Kube, authority
from howdah.paths import (
    DATA,
    DEFAULT_PARAMETERS,
    LOG,
    OUTPUT,
    PATRONI_CONFIG,
    PATRONI_PORT,
    POSTGRES_PORT,
    QUERIES,
    REMOTES,
    RUN,
    TLS,
)
from howdah.plugins import plugin_defaults


def _patroni_config() -> Json:
    address = os.environ["HOWDAH_ADDRESS"]
    everywhere = "::" if ":" in address else "0.0.0.0"
    config: Json = json.loads(os.environ["HOWDAH_PATRONI"])
    config["name"] = os.environ["HOWDAH_POD"]
    config["restapi"].update(
        listen=authority(everywhere, PATRONI_PORT), connect_address=authority(address, PATRONI_PORT)
    )
    config["postgresql"].update(listen=f"*:{POSTGRES_PORT}", connect_address=authority(address, POSTGRES_PORT))
    return config


def _wait_at_gate(store: Kube | Etcd, pod: str) -> None:
    """Patroni takes most of a second to import, so that is done meanwhile, once the operator has the report."""
    modules = ("config", "api", "ha", "dcs.etcd3" if isinstance(store, Etcd) else "dcs.kubernetes")
    with ThreadPoolExecutor(1) as pool:
        preload = cache(lambda: pool.map(import_module, [f"patroni.{name}" for name in modules]))
        Gate(store, pod, os.environ["HOWDAH_VERSION"], preload).wait()


def prepare() -> Json:
    """Waits at the gate, and then writes Patroni's configuration and starts its helpers."""
    config, output = _patroni_config(), f"/proc/{os.getpid()}/fd/2"
    DEFAULT_PARAMETERS.write_text(
        f"{os.environ['HOWDAH_DEFAULTS']}{plugin_defaults()}restore_command = '{RESTORE_COMMAND}'\n"
    )
    OUTPUT.unlink(missing_ok=True)
    OUTPUT.symlink_to(output)
    # It outlives a killed container. PostgreSQL would not start if a new process or thread had the ID in it.
    (RUN / f".s.PGSQL.{POSTGRES_PORT}.lock").unlink(missing_ok=True)

    subprocess.Popen(["howdah-while", QUERIES, "howdah-metrics"])
    store = Etcd(config) if "etcd3" in config else Kube(config)
    REPORT.unlink(missing_ok=True)
    wal_volume.finish_move()
    _wait_at_gate(store, config["name"])
    wal_volume.move()

    if isinstance(store, Etcd):
        config.setdefault("tags", {})["incarnation"] = os.environ["HOWDAH_INCARNATION"]
        config["etcd3"]["hosts"] = store.voters()
        subprocess.Popen(["howdah-watchdog", str(os.getpid())])
    PATRONI_CONFIG.write_text(json.dumps(config))
    if DATA.exists():
        # The kubelet may have made it group-writable, which PostgreSQL refuses.
        DATA.chmod(0o700)
    subprocess.Popen(["howdah-reload-on-change", str(TLS), str(os.getpid())])
    # Patroni has only the members' login for replication. A standby cluster's PgBouncer logs in upstream with another.
    subprocess.Popen(["howdah-while", REMOTES / "upstream.ini", "/usr/sbin/pgbouncer", REMOTES / "upstream.ini"])
    subprocess.Popen(["howdah-rotate-log", LOG])

    # With logTables, PostgreSQL's collector writes its plain log to this file, and so to the container's output.
    LOG.mkdir(exist_ok=True)
    (LOG / "postgresql.log").unlink(missing_ok=True)
    (LOG / "postgresql.log").symlink_to(output)
    return config
