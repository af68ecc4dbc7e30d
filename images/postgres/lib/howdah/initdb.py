"""Makes a new data directory."""

import os
import shutil
from pathlib import Path

from howdah.paths import DATA, INCOMING_DATA, UNFINISHED_DATA
from howdah.programs import run

# What pg_rewind needs, so that no superuser has to log in over the network.
REPLICATION_ROLE = """
DO $$BEGIN IF to_regrole('howdah_replication') IS NULL THEN CREATE ROLE howdah_replication; END IF; END$$
ALTER ROLE howdah_replication LOGIN REPLICATION
GRANT EXECUTE ON FUNCTION pg_ls_dir(text, boolean, boolean) TO howdah_replication
GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO howdah_replication
GRANT EXECUTE ON FUNCTION pg_read_binary_file(text) TO howdah_replication
GRANT EXECUTE ON FUNCTION pg_read_binary_file(text, bigint, bigint, boolean) TO howdah_replication
"""
# Patroni first starts it as a standby, whose limits may not be below those that the data was made with.
LOWEST_LIMITS = ["max_connections=25", "max_locks_per_transaction=32", "max_wal_senders=3", "max_worker_processes=2"]


def initdb(directory: Path, options: list[str], has_checksums: bool = True) -> None:
    version = int(os.environ["PG_MAJOR"])
    checksums = ["--data-checksums"] if has_checksums else ["--no-data-checksums"] if version >= 18 else []
    # Huge pages that the node has and the pod did not ask for end in SIGBUS. For 15, install-postgres turns them off.
    huge_pages = ["--set=huge_pages=off"] if version >= 16 else []
    fixed = ["--username=postgres", "--auth=reject", "--no-sync", *checksums, *huge_pages]
    run(["initdb", f"--pgdata={directory}", *fixed, *options])


def create_data(options: list[str]) -> None:
    for leftover in (UNFINISHED_DATA, INCOMING_DATA):
        shutil.rmtree(leftover, ignore_errors=True)
    initdb(UNFINISHED_DATA, options)
    with (UNFINISHED_DATA / "postgresql.conf").open("a") as conf:
        conf.writelines(f"{limit}\n" for limit in LOWEST_LIMITS)
    run(["postgres", "--single", "-D", str(UNFINISHED_DATA), "-c", "exit_on_error=on", "postgres"], REPLICATION_ROLE)
    run(["sync", "--file-system", str(UNFINISHED_DATA)])
    UNFINISHED_DATA.rename(DATA)
