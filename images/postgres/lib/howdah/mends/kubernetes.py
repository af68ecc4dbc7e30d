"""For a store in Kubernetes."""

import atexit
import os
import sys
import time
from collections.abc import Callable

from patroni.dcs.kubernetes import K8sException, Kubernetes, KubernetesError, k8s_client
from patroni.ha import Ha

UNROUTE_SECONDS = 2
shut_down = Ha.shutdown
watch = Kubernetes.watch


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
        if (lock.metadata.annotations or {}).get(store._LEADER) in (store._name, None):
            raise KubernetesError("the lock could not be written, but no other member has taken it")
        return False

    return write


def release_expired_lock(ha: Ha) -> None:
    """Patroni leaves out its last position if the stop has outlasted the lock. This writes to no other member's."""
    # Patroni's reader gives nothing, and does not raise, if the control file cannot be read.
    if ha.state_handler.controldata().get("Database cluster state") == "shut down":
        ha.dcs.delete_leader(None, ha.state_handler.latest_checkpoint_location())


def shut_down_and_linger(ha: Ha) -> None:
    """A primary's pod keeps its address a moment longer, with its ports closed.

    Clients that the Service still sends there, and the standby that asks after it, are refused and not left waiting.
    """
    has_led = ha.is_leader()
    # A crash keeps its exit code.
    if has_led and not isinstance(sys.exception(), Exception):
        atexit.register(os.execlp, "sleep", "sleep", str(UNROUTE_SECONDS))
    shut_down(ha)
    if has_led and not ha.is_leader():
        release_expired_lock(ha)


def watch_until_expiry(store: Kubernetes, leader_version: str | None, timeout: float) -> bool:
    """No event tells that the lock has run out, and a replica would sleep past that moment."""
    left = (store._leader_observed_time or 0) + store.ttl - time.time()
    # Given a version, Patroni waits half a second longer.
    if leader_version and 0 < left < timeout + 0.5:
        watch(store, None, left + 0.01)
        # As after an event, the next round is timed from now.
        return True
    return watch(store, leader_version, timeout)


Kubernetes.watch = watch_until_expiry
Ha.shutdown = shut_down_and_linger
Kubernetes._update_leader_with_retry = losing_only_to_others(Kubernetes._update_leader_with_retry)
Kubernetes.attempt_to_acquire_leader = losing_only_to_others(Kubernetes.attempt_to_acquire_leader)
