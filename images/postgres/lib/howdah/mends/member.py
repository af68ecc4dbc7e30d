"""For either store."""

import time
from collections.abc import Callable
from typing import Any

from patroni.api import RestApiServer
from patroni.ha import Ha

from howdah.paths import DATA

# A cut-off primary may demote this much later.
AT_ONCE_SECONDS = 0.5
recover_from_crash = Ha._handle_crash_recovery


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


def asked_twice(ask: Callable[..., Any], went_well: str) -> Callable[..., Any]:
    """One broken connection would rule a healthy member out of an election, or demote a primary in failsafe mode.

    Python's ssl can fail a sound one with an earlier one's error (python/cpython#148594).
    A member that is silent has had its time, and is not asked again.
    """

    def ask_again_at_once(*arguments: object) -> object:
        started = time.monotonic()
        answer = ask(*arguments)
        return answer if getattr(answer, went_well) or time.monotonic() - started > AT_ONCE_SECONDS else ask(*arguments)

    return ask_again_at_once


Ha._handle_crash_recovery = recover_unless_cloned
Ha.fetch_node_status = asked_twice(Ha.fetch_node_status, "reachable")
Ha.call_failsafe_member = asked_twice(Ha.call_failsafe_member, "accepted")
RestApiServer.reload_local_certificate = expect_new_certificate
