"""Holds a server back until it is safe to start.

A master that came back empty or stale would have its replicas copy that. So a server starts only as the replica of a
master that answers, or when the operator has compared every volume and names it.
"""

import time
from dataclasses import dataclass

from howdah_redis import volume
from howdah_redis.group import NAME, Address, Group
from howdah_redis.pod import Pod
from howdah_redis.sentinels import Choice, Sentinels, is_master


@dataclass(frozen=True)
class Start:
    epoch: int
    # None for the one that is to be the master.
    master: Address | None = None


def first_epoch(pod: Pod, choice: Choice | None, is_alone: bool = False) -> int | None:
    """The epoch that this server becomes the master with, if it may."""
    given = (volume.position() or {}).get("epoch", 0) + 1 if is_alone else pod.gate()
    if given is None:
        return None
    pod.renew_incarnation()
    return max(given, choice.epoch + 1 if choice else 0)


def await_turn(pod: Pod, sentinels: Sentinels) -> Start | None:
    """None if the pod ends first."""
    began, report = time.monotonic(), {"position": volume.position()}
    print(f"howdah: waiting to start; the volume holds {report['position'] or 'nothing'}")
    while not pod.is_ending:
        group = Group()
        choice = sentinels.latest(group)
        state = {"state": "waiting", "configVersion": group.version, "disk": volume.disk_use()}
        pod.publish({**state, **report, "hasDamagedData": volume.DAMAGED.exists() or None})
        waited = time.monotonic() - began
        if group.own_address() and group.described["isAccepted"]:
            if choice and group.server_at(choice.master) != NAME and is_master(group, choice.master):
                pod.renew_incarnation()
                return Start(choice.epoch, choice.master)
            # With no data, only the operator knows whether there should be some. Sentinels get a moment to answer.
            has_all_there_is = bool(report["position"]) or not volume.IS_PERSISTENT
            if epoch := first_epoch(pod, choice, len(group.servers) == 1 and has_all_there_is and waited > 0.5):
                return Start(epoch)
        time.sleep(0.2 if waited < 20 else 2)
    return None
