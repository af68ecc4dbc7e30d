"""Patroni starts PostgreSQL through a new Python process, which imports this and so need not import Patroni."""

import subprocess
from multiprocessing.connection import Connection


def launch(parent: Connection, command: list[str], environment: dict[str, str]) -> None:
    """Tells the parent its process ID, or None."""
    with parent:
        try:
            parent.send(subprocess.Popen(command, env=environment, start_new_session=True).pid)
        except OSError as error:
            print(f"howdah: PostgreSQL could not be started: {error}", flush=True)
            parent.send(None)
