"""For either store."""

from patroni.api import RestApiServer
from patroni.ha import Ha

from howdah.paths import DATA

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


Ha._handle_crash_recovery = recover_unless_cloned
RestApiServer.reload_local_certificate = expect_new_certificate
