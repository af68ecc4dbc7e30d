"""Copies the primary, which holds its WAL in this member's slot from the start of the copy."""

import os
import subprocess
from contextlib import closing

import psycopg2
from psycopg2.extras import PhysicalReplicationConnection

from howdah import resumption, wal
from howdah.cloning import received
from howdah.paths import UNFINISHED_DATA

# So few are replayed at once.
FEW_SEGMENTS = 8


def _own_slot(primary: str) -> str | None:
    """Patroni makes it too, but only in its next loop."""
    slot = os.environ["HOWDAH_POD"].replace("-", "_")
    try:
        with closing(psycopg2.connect(primary, connection_factory=PhysicalReplicationConnection)) as connection:
            cursor = connection.cursor()
            cursor.execute(f'READ_REPLICATION_SLOT "{slot}"')
            [(kind, held_from, _)] = cursor.fetchall()
            # It has outgrown its limit.
            if kind and not held_from:
                cursor.execute(f'DROP_REPLICATION_SLOT "{slot}"')
            if not held_from:
                cursor.execute(f'CREATE_REPLICATION_SLOT "{slot}" PHYSICAL RESERVE_WAL')
    except psycopg2.errors.DuplicateObject:
        pass
    except psycopg2.Error as error:
        print(f"howdah: cloning without the slot {slot}: {error}", flush=True)
        return None
    return slot


def copy(primary: str) -> None:
    resumption.start_anew()
    slot = _own_slot(primary)
    options = [
        "--checkpoint=fast",
        "--wal-method=stream",
        "--no-manifest",
        "--no-sync",
        "--no-password",
        received.PROMPTLY,
    ]
    command = ["pg_basebackup", f"--dbname={primary}", f"--pgdata={UNFINISHED_DATA}", *options]
    subprocess.run([*command, *([f"--slot={slot}"] if slot else [])], check=True)
    if slot and len(list(filter(wal.SEGMENT.fullmatch, os.listdir(UNFINISHED_DATA / "pg_wal")))) > FEW_SEGMENTS:
        received.start(primary, slot)
