"""Work that outlasts the command that started it, and the operator too. A container does one task at a time."""

import fcntl
import os
import shutil
import signal
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.paths import RUN
from howdah.processes import fork_detached

HOME = RUN / "task"
STATE = HOME / "state.json"
PROCEED = HOME / "proceed"
LOCK = RUN / "task.lock"
SCRATCH = Path("/tmp/howdah-task")
RESUMPTIONS = 5
WAIT_SECONDS = 2


def _is_running() -> bool:
    with LOCK.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def show(identity: str) -> Json:
    # The lock first: a task that has let go of it has written its end.
    is_running, state = _is_running(), read_json(STATE)
    if state.get("id") != identity:
        return {"phase": "absent"}
    if state["phase"] in ("running", "holding") and not is_running:
        # The operator then starts it again, and it goes on from where it was.
        if state.get("resumptions"):
            return {"phase": "absent"}
        return {
            "phase": "failed",
            "cause": "Interrupted",
            "message": "Its process was killed, or its container restarted",
        }
    return {name: value for name, value in state.items() if name != "resumptions"}


def await_end(identity: str) -> Json:
    """Shows it after a short wait, so that the operator hears of its end at once."""
    began = time.monotonic()
    while (state := show(identity))["phase"] == "running":
        if time.monotonic() - began > WAIT_SECONDS:
            return {**state, "waitedSeconds": WAIT_SECONDS}
        time.sleep(0.05)
    return state


def end_running() -> None:
    import psutil

    # By its mark in the environment, since a server that it started may have outlived it.
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get("HOWDAH_TASK"):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    if _is_running():
        with suppress(ProcessLookupError, KeyError):
            os.killpg(read_json(STATE)["pid"], signal.SIGKILL)


def make_folders() -> None:
    for folder in (HOME, SCRATCH):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)


class Task:
    def __init__(self, identity: str, is_resumable: bool = False) -> None:
        self._identity = identity
        before = read_json(STATE)
        left = before.get("resumptions", 1) - 1 if before.get("id") == identity else RESUMPTIONS
        self._resumptions = left if is_resumable else 0
        self._said = ""

    def _tell(self, phase: str, message: str, **more: object) -> None:
        known = {"id": self._identity, "pid": os.getpid(), "resumptions": self._resumptions}
        write_json(STATE, {**known, "phase": phase, "message": message, **more})

    def say(self, message: str) -> None:
        if message != self._said:
            self._said = message
            self._tell("running", message)

    def hold(self) -> Json:
        """Waits until the operator says to go on, and gives what else it said."""
        self._tell("holding", self._said)
        while not PROCEED.exists():
            time.sleep(0.2)
        self._tell("running", self._said)
        return read_json(PROCEED)

    def tell_holding(self, result: Json) -> None:
        """For a task that has work to do while it waits, and so reads what the operator says by itself."""
        self._said = ""
        self._tell("holding", "", result=result)

    def start(self, work: Callable[["Task"], Json]) -> None:
        end_running()
        lock = LOCK.open("a")
        fcntl.flock(lock, fcntl.LOCK_EX)
        make_folders()
        self.say("Starting")
        if not fork_detached():
            return
        os.environ["HOWDAH_TASK"] = self._identity
        self._tell("running", self._said)
        try:
            result = work(self)
            self._tell("succeeded", result.pop("message"), result=result)
        except Failure as failure:
            self._tell("failed", **failure.described())
        except Exception as error:
            said = getattr(error, "stderr", None) or traceback.format_exception_only(error)[-1]
            self._tell("failed", **Failure("TaskFailed", said).described())
        os._exit(0)
