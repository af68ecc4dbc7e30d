"""For a lock that is put back from an older copy. Patroni would promote the member that it names, and ask nothing."""

from contextlib import suppress

from patroni.exceptions import DCSError
from patroni.ha import Ha

from howdah.paths import DATA

# As the operator writes it. It bars every replica until the operator has compared their data.
LOST_LEADER = "unknown"
# It exists from when the lock is seen as another member's until this one tries to take it, across restarts too.
SAW_ANOTHER_LEADER = DATA.with_name("saw-another-leader")
acquire_lock = Ha.acquire_lock
load_cluster_from_dcs = Ha.load_cluster_from_dcs


def note_leader(is_another: bool) -> None:
    # The disk may be full.
    with suppress(OSError):
        if not is_another:
            SAW_ANOTHER_LEADER.unlink(missing_ok=True)
        elif not SAW_ANOTHER_LEADER.exists():
            SAW_ANOTHER_LEADER.touch()


def load_cluster_unless_lock_is_stale(ha: Ha) -> None:
    before = ha.cluster
    load_cluster_from_dcs(ha)
    # A member only ever takes a lock that it has seen free.
    was_anothers = before and not before.is_unlocked() and before.leader.name != ha.state_handler.name
    was_stale = getattr(ha, "has_stale_lock", False) or SAW_ANOTHER_LEADER.exists()
    ha.has_stale_lock = ha.has_lock(False) and not ha.is_leader() and (was_anothers or was_stale)
    if not ha.has_stale_lock and not ha.cluster.is_unlocked():
        note_leader(is_another=not ha.has_lock(False))
    if not ha.has_stale_lock or ha.is_paused():
        return
    # The record of the standbys may be as old, and may be put back a moment later.
    if ha.is_synchronous_mode() and ha.cluster.sync.leader != LOST_LEADER:
        ha.dcs.write_sync_state(LOST_LEADER, None, 0, version=ha.cluster.sync.version)
    raise DCSError("the lock names this member, which has not taken it, so it is left to expire")


def acquire_lock_as_own(ha: Ha) -> bool:
    # First, since the answer may be lost.
    note_leader(is_another=False)
    return bool(acquire_lock(ha))


Ha.acquire_lock = acquire_lock_as_own
Ha.load_cluster_from_dcs = load_cluster_unless_lock_is_stale
