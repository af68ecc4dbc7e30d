"""Lets a replica take WAL from the repositories, for as long as it is behind a primary and does not stream."""

import time

from patroni.ha import Ha

from howdah import prefetch
from howdah.files import Json, read_json, write_json
from howdah.paths import CATCH_UP

# One that starts, or whose primary has changed, streams within this.
PATIENCE_SECONDS = 4
initialize = Ha.__init__


def position_to_reach(ha: Ha, own: Json) -> Json | None:
    leader = ha.cluster and ha.cluster.leader
    theirs = leader.member.data if leader and leader.name != ha.state_handler.name else {}
    if theirs.get("role") != "primary" or not theirs.get("timeline") or own.get("replication_state") == "streaming":
        return None
    is_behind = theirs.get("xlog_location", 0) - own.get("xlog_location", 0) > prefetch.SEGMENT_BYTES
    is_replaying = own["state"] in ("starting", "running") and own["role"] != "primary"
    return {"timeline": theirs["timeline"], "lsn": theirs["xlog_location"]} if is_behind and is_replaying else None


def initialize_with_catch_up(ha: Ha, *arguments: object) -> None:
    initialize(ha, *arguments)
    CATCH_UP.unlink(missing_ok=True)
    prefetch.end()
    touch_member, behind_since = ha.dcs.touch_member, None

    def touch_member_and_order(own: Json) -> bool:
        nonlocal behind_since
        position = position_to_reach(ha, own)
        behind_since = (behind_since or time.monotonic()) if position else None
        if position and behind_since and time.monotonic() - behind_since > PATIENCE_SECONDS:
            write_json(CATCH_UP, position)
        elif "lsn" in read_json(CATCH_UP):
            CATCH_UP.unlink()
            prefetch.end()
        return bool(touch_member(own))

    ha.dcs.touch_member = touch_member_and_order


Ha.__init__ = initialize_with_catch_up
