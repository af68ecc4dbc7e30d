"""Patroni, with one way less to demote a healthy primary, an API that reloads its CAs, and etcd's voters.

An API server may apply a renewal of the lock and die before it answers. The retry is then a conflict, and if that comes
in the last second of retry_timeout, Patroni demotes without trying its failsafe mode. A second later it would have.
"""

import time

from patroni.__main__ import main
from patroni.api import RestApiServer
from patroni.dcs.etcd import AbstractEtcdClientWithFailover as EtcdClient
from patroni.dcs.kubernetes import Kubernetes, KubernetesError

renew = Kubernetes._update_leader_with_retry


def renew_or_time_out(store: Kubernetes, *arguments: object) -> bool:
    started = time.monotonic()
    if renew(store, *arguments):
        return True
    if time.monotonic() - started >= store._retry.deadline - 1:
        raise KubernetesError("no time was left to learn whether the lock was renewed")
    return False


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
    main()
