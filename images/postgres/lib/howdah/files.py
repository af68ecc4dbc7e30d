"""Small files that another process reads at any moment."""

import json
import os
import threading
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def write_whole(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{threading.get_native_id()}")
    # libpq refuses a key that others may read.
    draft.touch(mode=0o600)
    draft.write_text(text)
    return draft.replace(path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def write_json(path: Path, value: Json) -> None:
    write_whole(path, json.dumps(value))


def read_json(path: Path) -> Json:
    try:
        return json.loads(path.read_text())
    except FileNotFoundError:
        return {}
