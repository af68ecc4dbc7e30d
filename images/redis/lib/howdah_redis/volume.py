"""What the volume holds, and how new that is."""

import json
import os
import shutil
from contextlib import suppress

from howdah_redis.group import Json
from howdah_redis.paths import DATA

AOF = DATA / "appendonlydir"
DUMP = DATA / "dump.rdb"
DAMAGED = DATA / "damaged"
POSITION = DATA / "position.json"
# Each rewrite of the file fits in the block that it has, so it works on a full disk and is never half done.
POSITION_BYTES = 128
IS_PERSISTENT: bool = json.loads(os.environ.get("HOWDAH_DEFAULTS", "{}")).get("appendonly") == "yes"


def prepare() -> None:
    """Before each start."""
    for unfinished in (*DATA.glob("temp-*"), *AOF.glob("temp-*")):
        unfinished.unlink()
    if not IS_PERSISTENT:
        # A replica's last full sync left it, and it is as old as that.
        DUMP.unlink(missing_ok=True)
    elif DUMP.exists() and not (AOF / "appendonly.aof.manifest").exists():
        # The server would ignore it without a word.
        shutil.rmtree(AOF, ignore_errors=True)
        AOF.mkdir()
        os.link(DUMP, AOF / "appendonly.aof.1.base.rdb")
        (AOF / "appendonly.aof.manifest").write_text("file appendonly.aof.1.base.rdb seq 1 type b\n")


def position() -> Json | None:
    """None if it holds nothing."""
    if not IS_PERSISTENT:
        return None
    with suppress(FileNotFoundError, ValueError):
        recorded = dict(json.loads(POSITION.read_bytes()))
        return recorded if recorded and AOF.exists() else None
    # Somebody else has filled it.
    return {"epoch": 0, "offset": 0, "wasMaster": False} if AOF.exists() or DUMP.exists() else None


def record(position: Json | None, is_durable: bool = False) -> None:
    if not IS_PERSISTENT:
        return
    with suppress(OSError), open(os.open(POSITION, os.O_WRONLY | os.O_CREAT, 0o660), "wb", buffering=0) as file:
        file.write(json.dumps(position or {}).ljust(POSITION_BYTES).encode())
        if is_durable:
            os.fsync(file.fileno())


def set_aside() -> None:
    """Keeps a damaged AOF for inspection, in place of an earlier one."""
    shutil.rmtree(DAMAGED, ignore_errors=True)
    record(None, is_durable=True)
    DUMP.unlink(missing_ok=True)
    AOF.rename(DAMAGED)


def disk_use() -> Json:
    """In twentieths, so that it seldom changes."""
    total, used, free = shutil.disk_usage(DATA)
    return {"diskBytes": total, "usedBytes": total * int(20 * used / (used + free)) // 20, "isFull": free < 2**20}
