"""For a store that has lost Patroni's records, as when its ConfigMaps are pruned."""

import json
import time
from typing import Any

from patroni.dcs import Cluster
from patroni.dcs.kubernetes import Kubernetes, KubernetesError
from patroni.ha import Ha

from howdah.host import Etcd
from howdah.kube import Kube
from howdah.paths import PATRONI_CONFIG

# The operator makes a deleted lock again in less than this.
LOCK_RETURN_SECONDS = 3
is_healthiest_node = Ha.is_healthiest_node
load_cluster = Kubernetes._load_cluster
update_leader = Kubernetes.update_leader


def starts_first(member: str) -> bool:
    """The operator has compared the volumes, or made the data, and has named this member at the gate."""
    config = json.loads(PATRONI_CONFIG.read_text())
    try:
        return bool((Etcd(config) if "etcd3" in config else Kube(config)).gate().get("first") == member)
    except OSError:
        return False


def lacks_record(ha: Ha) -> bool:
    """Of the synchronous standbys or, with none, of how far the last primary came."""
    if ha.is_standby_cluster():
        return False
    return bool(ha.cluster.sync.is_empty if ha.is_synchronous_mode() else not ha.cluster.status.last_lsn)


def is_healthiest_by_record(ha: Ha) -> bool:
    """With no record to go by, Patroni would let any replica stand for election."""
    if lacks_record(ha) and not ha.state_handler.is_primary():
        request, member = ha.cluster.failover, ha.state_handler.name
        is_loss_accepted = request and request.candidate == member and not request.leader
        if not is_loss_accepted and not starts_first(member):
            return False
    return bool(is_healthiest_node(ha))


def load_cluster_with_lock(store: Kubernetes, *arguments: object) -> Cluster:
    """A store with no lock counts as one that does not answer, so the primary goes on in failsafe mode.

    The members that it must reach for that are listed on the lock, so the last list is kept.
    """
    deadline = time.monotonic() + LOCK_RETURN_SECONDS
    while (cluster := load_cluster(store, *arguments)).leader is None:
        if time.monotonic() > deadline:
            raise KubernetesError(f"the ConfigMap {store.leader_path} is missing")
        time.sleep(0.05)
    return Cluster(**cluster._asdict() | {"failsafe": cluster.failsafe or store.failsafe})


def update_leader_unless_replaced(store: Kubernetes, *arguments: object) -> bool:
    """A lock that was made again in the middle of a loop has gone to nobody, and is taken in the next."""
    lock: Any = store._kinds.get(store.leader_path)
    if lock and not (lock.metadata.annotations or {}).get(store._LEADER):
        raise KubernetesError("the lock was replaced, but no other member has taken it")
    return bool(update_leader(store, *arguments))


Ha.is_healthiest_node = is_healthiest_by_record
Kubernetes._load_cluster = load_cluster_with_lock
Kubernetes.update_leader = update_leader_unless_replaced
