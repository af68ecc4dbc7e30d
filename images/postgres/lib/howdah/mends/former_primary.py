"""A former primary keeps the WAL that a rewind reads, and rejoins without waiting for its archive."""

import time
from contextlib import suppress
from typing import Any

from patroni.ha import Ha
from patroni.postgresql import Postgresql
from patroni.postgresql.rewind import Rewind

from howdah import rewinding, volume, wal
from howdah.archiving import backlog, leftovers
from howdah.files import Json, write_json
from howdah.paths import CATCH_UP, DATA, WAL

ALL_WAL = "2000TB"
demote = Ha.demote
follow = Postgresql.follow
start = Postgresql.start
pg_rewind = Rewind.pg_rewind
single_user_mode = Rewind.single_user_mode


def demote_keeping_wal(ha: Ha, mode: str) -> Any:  # noqa: ANN401
    """A rewind reads back to the last checkpoint that the successor has. The one at this shutdown would remove that."""
    if mode == "offline":
        # Patroni writes the file anew at the next start. A primary that must stop does so on any disk.
        with suppress(OSError), (DATA / "postgresql.conf").open("a") as conf:
            print(f"wal_keep_size = '{ALL_WAL}'", file=conf, flush=True)
            ha.state_handler.pg_ctl("reload", "--silent")
            time.sleep(0.02)
    return demote(ha, mode)


def recover_keeping_wal(rewind: Rewind, communicate: Json | None = None, options: Json | None = None) -> Any:  # noqa: ANN401
    """Patroni would keep it by having all of it count as unarchived."""
    return single_user_mode(rewind, communicate, {**(options or {}), "wal_keep_size": ALL_WAL})


def remove_undone_wal() -> None:
    """pg_rewind keeps the segment in which the timelines part, with the records that it has undone.

    PostgreSQL would replay those, if it had to wait for the new timeline's copy of that segment.
    """
    label = DATA / "backup_label"
    if not label.exists() or "BACKUP METHOD: pg_rewind" not in label.read_text():
        return
    control = volume.control_data()
    timeline, size = int(control["Min recovery ending loc's timeline"]), int(control["Bytes per WAL segment"])
    history = (WAL / wal.history_name(timeline)).read_text() if timeline > 1 else ""
    for file in filter(backlog.is_segment, WAL.iterdir()):
        if wal.timeline_at(wal.start_of(file.name, size) + size - 1, timeline, history) != wal.timeline_of(file.name):
            file.unlink()


def follow_without_leftovers(server: Postgresql, member: object, *arguments: object, **options: object) -> Any:  # noqa: ANN401
    if not rewinding.clear_marker():
        return False
    remove_undone_wal()
    if member:
        leftovers.set_aside()
    return follow(server, member, *arguments, **options)


def start_if_usable(server: Postgresql, *arguments: object, **options: object) -> Any:  # noqa: ANN401
    return rewinding.clear_marker() and start(server, *arguments, **options)


def rewind_with_archive(rewind: Rewind, login: Json) -> bool:
    if not rewinding.clear_marker():
        return False
    leftovers.set_aside()
    write_json(CATCH_UP, {"isRewinding": True})
    try:
        rewinding.note_start()
        is_rewound = bool(pg_rewind(rewind, login))
    finally:
        CATCH_UP.unlink(missing_ok=True)
    # It has copied the primary's marks, along with its WAL.
    for mark in backlog.STATUS.glob("*.ready") if is_rewound else ():
        mark.unlink()
    return is_rewound


Ha.demote = demote_keeping_wal
Postgresql.follow = follow_without_leftovers
Postgresql.start = start_if_usable
Rewind.pg_rewind = rewind_with_archive
Rewind.single_user_mode = recover_keeping_wal
Rewind._archive_ready_wals = Rewind.cleanup_archive_status = lambda rewind: None
