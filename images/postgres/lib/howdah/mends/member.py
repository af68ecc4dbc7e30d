"""For either store."""

import time

from patroni.api import RestApiServer
from patroni.dcs import Member
from patroni.ha import Ha, _MemberStatus

from howdah.paths import DATA

AT_ONCE_SECONDS = 1
recover_from_crash = Ha._handle_crash_recovery
ask_member = Ha.fetch_node_status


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


def ask_member_twice(ha: Ha, member: Member) -> _MemberStatus:
    """One broken connection would rule a healthy member out of an election, even a switchover's candidate.

    Python's ssl can fail a sound one with an earlier one's error (python/cpython#148594).
    A member that is silent has had its time, and is not asked again.
    """
    started = time.monotonic()
    status = ask_member(ha, member)
    return status if status.reachable or time.monotonic() - started > AT_ONCE_SECONDS else ask_member(ha, member)


Ha._handle_crash_recovery = recover_unless_cloned
Ha.fetch_node_status = ask_member_twice
RestApiServer.reload_local_certificate = expect_new_certificate
