"""Gets a file from an archive, while pgBackRest's workers fetch the segments that follow it."""

import shutil
from pathlib import Path

from howdah import wal
from howdah.files import Json
from howdah.paths import DATA, PREFETCHED
from howdah.processes import kill_by_argument
from howdah.repository import Repository

SEGMENT_BYTES = 16 * 2**20
SEGMENTS_FOR_EACH_JOB = 8


def segments_ahead(jobs: int) -> int:
    """They wait on the data volume, and take no more than an eighth of what is free there."""
    return int(min(SEGMENTS_FOR_EACH_JOB * jobs, shutil.disk_usage(DATA.parent).free // 8 // SEGMENT_BYTES))


def get(repository: Repository, name: str, path: str, data: Path, jobs: int = 0) -> bool:
    """Tells whether the archive has it. With no jobs, nothing is fetched ahead."""
    options: Json = {}
    if wal.SEGMENT.fullmatch(name) and (ahead := segments_ahead(jobs)) >= 2:
        options = {
            "archive_async": "y",
            "spool_path": PREFETCHED,
            "lock_path": PREFETCHED,
            "process_max": jobs,
            "archive_get_queue_max": ahead * SEGMENT_BYTES,
            "archive_timeout": 5 * repository.patience,
            "job_retry": 2,
            "job_retry_interval": 1,
        }
    return repository.run("archive-get", name, str(Path(path).absolute()), pg1_path=data, **options) is not None


def end() -> None:
    if PREFETCHED.exists():
        kill_by_argument(lambda argument: argument.startswith("archive-get:"))
        shutil.rmtree(PREFETCHED, ignore_errors=True)
