"""For a store in Kubernetes."""

from collections.abc import Callable

from patroni.dcs.kubernetes import K8sException, Kubernetes, KubernetesError, k8s_client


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


Kubernetes._update_leader_with_retry = losing_only_to_others(Kubernetes._update_leader_with_retry)
Kubernetes.attempt_to_acquire_leader = losing_only_to_others(Kubernetes.attempt_to_acquire_leader)
