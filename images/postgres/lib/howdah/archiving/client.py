"""Asks the archiver. This runs for every segment, so it imports next to nothing."""

import os
import socket
import sys
import time

SOCKET = "/run/howdah/archiver.sock"
START_SECONDS = 20


def ask_if_running(request: str) -> str:
    """Gives nothing if it does not run, or has just ended."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(SOCKET)
            connection.sendall(f"{request}\n".encode())
            return connection.makefile().read()
        except (FileNotFoundError, ConnectionError):
            return ""


def start() -> None:
    """It outlives PostgreSQL. A second one ends at once."""
    command = ["sh", "-c", "exec python3 -m howdah.archiving.server </dev/null >/dev/null 2>&1 &"]
    os.waitpid(os.posix_spawnp("sh", command, os.environ, setsid=True, setsigmask=()), 0)


def ask(request: str) -> str:
    if answer := ask_if_running(request):
        return answer
    for _ in range(START_SECONDS):
        start()
        for _ in range(50):
            time.sleep(0.02)
            if answer := ask_if_running(request):
                return answer
    raise TimeoutError("howdah: the archiver does not start")


def push(name: str) -> int:
    """PostgreSQL's archive_command. Gives its exit code."""
    code, _, message = ask(f"push {name}").partition(" ")
    if message:
        print(f"howdah: {message}", file=sys.stderr)
    return int(code)
