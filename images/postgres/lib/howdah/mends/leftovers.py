"""A former primary says that it has WAL to archive, and sees to it that this is sent."""

import shutil
import time

from patroni.ha import Ha

from howdah.archiving import backlog, client
from howdah.files import Json, read_json
from howdah.paths import LEFTOVERS, LEFTOVERS_STATE
from howdah.repository import remotes

SILENT_SECONDS = 5
initialize = Ha.__init__


def is_archiving_off(ha: Ha) -> bool:
    """The list of repositories may only be missing for a moment."""
    config = ha.cluster.config.data if ha.cluster and ha.cluster.config else {}
    return bool(config.get("postgresql", {}).get("parameters", {}).get("archive_command") == "/bin/true")


def tend_leftovers(ha: Ha, role: str) -> Json:
    """Gives what the member's record says of them."""
    if not remotes().get("repositories"):
        if is_archiving_off(ha):
            shutil.rmtree(LEFTOVERS, ignore_errors=True)
        return {}
    if not backlog.leftovers():
        return {"hasLeftovers": True} if role != "primary" and any(map(backlog.is_segment, backlog.files())) else {}
    state = read_json(LEFTOVERS_STATE)
    if time.time() - state.get("at", 0) > SILENT_SECONDS:
        client.start()
        return {"hasLeftovers": True}
    return {"hasLeftovers": True, "leftoversFor": state["for"]}


def initialize_tending_leftovers(ha: Ha, *arguments: object) -> None:
    initialize(ha, *arguments)
    touch_member = ha.dcs.touch_member
    ha.dcs.touch_member = lambda own: touch_member(own | tend_leftovers(ha, own["role"]))


Ha.__init__ = initialize_tending_leftovers
