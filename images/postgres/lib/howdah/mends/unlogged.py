"""Patroni starts every server as a standby, and PostgreSQL then empties its unlogged tables."""

from patroni.ha import Ha

from howdah.mends.lost_records import starts_first
from howdah.paths import HAS_UNLOGGED_ROWS

recover = Ha.recover


def start_imported_data_as_primary(ha: Ha) -> str:
    """While the gate names this member no other runs, and no client is sent here before it has the lock."""
    server = ha.state_handler
    if HAS_UNLOGGED_ROWS.exists() and ha.cluster.is_unlocked() and starts_first(server.name):
        server.set_role("primary")
        busy = ha._async_executor.try_run_async("starting imported data", server.start)
        ha.recovering = True
        HAS_UNLOGGED_ROWS.unlink()
        return str(busy or "starting imported data as the primary")
    return str(recover(ha))


Ha.recover = start_imported_data_as_primary
