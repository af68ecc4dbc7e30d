"""Runs other programs."""

import fcntl
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from howdah.failure import Failure

# With the usual 64 KiB, a program and its reader take turns, and use one core between them.
PIPE_BYTES = 2**20


def run(command: list[str], stdin: str = "") -> None:
    subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)


@contextmanager
def output_of(
    command: list[str],
    environment: dict[str, str],
    what: str,
    brief: Callable[[str], object] = lambda said: said[-600:],
) -> Iterator[IO[bytes]]:
    """A program's output. Its reader cannot tell a failure from the end, so this does."""
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors) as process:
            # A user's pipes share one limit on the whole node.
            with suppress(PermissionError):
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            try:
                yield process.stdout
            finally:
                process.stdout.close()
                errors.seek(0)
                # One that was killed only lost its reader.
                if process.wait() > 0 and "Broken pipe" not in (said := errors.read().decode(errors="replace")):
                    raise Failure("DumpFailed", f"{what} could not be read: {brief(said)}")
        if process.returncode:
            raise Failure("DumpFailed", f"{what} could not be read to its end")
