"""Patroni, with four of its internals mended. Check each at an upgrade."""

import time

from patroni.__main__ import main
from patroni.api import RestApiServer
from patroni.dcs.etcd import AbstractEtcdClientWithFailover as EtcdClient
from patroni.dcs.kubernetes import Kubernetes, KubernetesError
from patroni.ha import Ha

from howdah.paths import DATA

renew = Kubernetes._update_leader_with_retry
recover_from_crash = Ha._handle_crash_recovery


def renew_or_time_out(store: Kubernetes, *arguments: object) -> bool:
    """An API server may apply a renewal of the lock and die before it answers, which makes the retry a conflict.

    In the last second of retry_timeout, Patroni would then demote without trying its failsafe mode.
    """
    started = time.monotonic()
    if renew(store, *arguments):
        return True
    if time.monotonic() - started >= store._retry.deadline - 1:
        raise KubernetesError("no time was left to learn whether the lock was renewed")
    return False


def recover_unless_cloned(ha: Ha) -> str | None:
    """A clone that has never started looks like a primary that crashed.

    Recovered as one, it writes WAL of its own on the primary's timeline, where no rewind would notice it.
    """
    is_in_production = ha.state_handler.controldata().get("Database cluster state") == "in production"
    return None if is_in_production and (DATA / "backup_label").exists() else recover_from_crash(ha)


def expect_new_certificate(server: RestApiServer) -> bool:
    """Patroni goes by its own certificate's serial number, and so would go on trusting a CA that was taken out."""
    server._received_new_cert = True
    return True


def reload_voters(client: EtcdClient, config: dict) -> None:
    """Patroni would keep those that it started with."""
    voters = [f"https://{voter}" for voter in config["hosts"]]
    if set(voters) != set(client._config["hosts"]):
        client._config["hosts"] = voters
        client._update_machines_cache = True


if __name__ == "__main__":
    Kubernetes._update_leader_with_retry = renew_or_time_out
    RestApiServer.reload_local_certificate = expect_new_certificate
    EtcdClient.reload_config = reload_voters
    Ha._handle_crash_recovery = recover_unless_cloned
    main()
