"""Usage: python3 -m howdah.download PATH. Prints a repository's file, and goes on if its download breaks off."""

import re
import signal
import subprocess
import sys
import tempfile

from howdah.repository import BROKEN_OFF

ATTEMPTS = 20
CHUNK = 2**20


def download(path: str) -> str | None:
    """Gives pgBackRest's last error. It can only read from the start, so what was printed before is skipped."""
    printed = 0
    for _ in range(ATTEMPTS):
        with tempfile.TemporaryFile() as errors:
            command = ["pgbackrest", "--no-config", "repo-get", path]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
                assert process.stdout
                read = 0
                while chunk := process.stdout.read(CHUNK):
                    printed += sys.stdout.buffer.write(chunk[max(printed - read, 0) :])
                    read += len(chunk)
            errors.seek(0)
            said = errors.read().decode(errors="replace")
        if not process.returncode:
            return None
        if not re.search(BROKEN_OFF, said):
            break
    return said or "pgBackRest was killed"


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(download(sys.argv[1]))
