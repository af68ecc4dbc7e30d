"""Patroni, with Howdah's mends."""

import atexit
from importlib import import_module

from howdah.logs.capture import await_relay

MENDS = (
    # It must see all that later ones add to the member's record.
    "positions",
    *("member", "pace", "lost_records", "stale_lock", "session", "write_check", "unlogged", "large_config"),
    *("former_primary", "leftovers", "catch_up", "standby_backup", "server_report", "crashed_stop"),
)

# Each start of PostgreSQL loads this file again in a new process, which should not wait for Patroni to be imported.
if __name__ == "__main__":
    atexit.register(await_relay)
    store = "etcd" if "etcd3" in import_module("howdah.start").prepare() else "kubernetes"
    for mends in (store, *MENDS):
        import_module(f"howdah.mends.{mends}")
    import_module("patroni.__main__").main()
