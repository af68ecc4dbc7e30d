"""Patroni, with five of its internals mended. Check each at an upgrade."""

from collections.abc import Callable

from patroni.__main__ import main
from patroni.api import RestApiServer
from patroni.dcs.etcd import AbstractEtcdClientWithFailover as EtcdClient
from patroni.dcs.kubernetes import K8sException, Kubernetes, KubernetesError, k8s_client
from patroni.ha import Ha

from howdah.paths import DATA

recover_from_crash = Ha._handle_crash_recovery


def losing_only_to_others(write_lock: Callable[..., bool]) -> Callable[..., bool]:
    """Patroni takes any refused write of the lock for its loss, and demotes without trying its failsafe mode.

    Yet an API server may apply a write and die before it answers, which makes the retry a conflict.
    """

    def write(store: Kubernetes, *arguments: object) -> bool:
        if write_lock(store, *arguments):
            return True
        try:
            # One short try, since a primary that must demote has little of the lock's time left.
            lock = store._api.read_namespaced_kind(store.leader_path, store._namespace, _request_timeout=1)
        except (k8s_client.rest.ApiException, K8sException) as error:
            raise KubernetesError(error) from error
        if (lock.metadata.annotations or {}).get(store._LEADER) == store._name:
            raise KubernetesError("the lock could not be written, but no other member has taken it")
        return False

    return write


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
    Kubernetes._update_leader_with_retry = losing_only_to_others(Kubernetes._update_leader_with_retry)
    Kubernetes.attempt_to_acquire_leader = losing_only_to_others(Kubernetes.attempt_to_acquire_leader)
    RestApiServer.reload_local_certificate = expect_new_certificate
    EtcdClient.reload_config = reload_voters
    Ha._handle_crash_recovery = recover_unless_cloned
    main()
