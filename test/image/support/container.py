"""A stand-in for a pod: processes with a PID namespace, and with the volumes that a pod mounts."""

import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from support import contract

# The read-only root is the image's. Its first process only reaps orphans, as tini does in a pod.
BOOT = """
set -e
mount -t tmpfs -o size=$0 tmpfs /data
for directory in /run/howdah /etc/howdah /howdah /etcd /tmp /dev/shm; do mount -t tmpfs tmpfs $directory; done
[ -z "$1" ] || mount --mkdir -t tmpfs -o size=$1 tmpfs /howdah/wal
echo ready
exec tini -- sleep infinity
"""
# Runs a program of the image with other values for constants, such as the length of a wait.
WITH_CONSTANTS = """
import importlib, json, runpy, shutil, sys
for name, value in json.loads(sys.argv[1]).items():
    module, constant = name.rsplit(".", 1)
    module = importlib.import_module(f"howdah.{module}")
    getattr(module, constant)
    setattr(module, constant, value)
del sys.argv[:2]
runpy.run_path(shutil.which(sys.argv[0]), run_name="__main__")
"""
IMAGE_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}


class Container:
    def __init__(self, name, environment, volume="1G", wal_volume="", uid=None):
        self.name = name
        self.environment = IMAGE_ENVIRONMENT | environment
        self._log = tempfile.TemporaryFile("a+", errors="replace")
        self._spawned = []
        user = [f"--map-user={uid or os.getuid()}", f"--map-group={os.getgid()}", "--keep-caps"]
        command = ["unshare", *user, "--mount", "--ipc", "--pid", "--kill-child", "--mount-proc", "sh", "-c", BOOT]
        self._unshare = subprocess.Popen([*command, volume, wal_volume], stdout=subprocess.PIPE)
        with self._unshare.stdout as output:
            assert output.readline() == b"ready\n"
        self._pid = int(subprocess.check_output(["pgrep", "--parent", str(self._unshare.pid)]))

    def close(self):
        if self._unshare.poll() is None:
            os.kill(self._pid, signal.SIGKILL)
        for process in [*self._spawned, self._unshare]:
            process.wait()

    def path(self, inside):
        return Path(f"/proc/{self._pid}/root{inside}")

    def write(self, directory, files):
        """Each file appears whole, as those of a mounted Secret do."""
        self.path(directory).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            draft = self.path(f"{directory}/.draft")
            draft.touch(mode=0o600)
            draft.write_text(text)
            draft.replace(draft.with_name(name))

    def _entering(self, command):
        namespaces = ["--user", "--mount", "--ipc", "--pid", "--preserve-credentials"]
        return ["nsenter", f"--target={self._pid}", *namespaces, *map(str, command)]

    def attempt(self, *command, stdin=b""):
        return subprocess.run(self._entering(command), env=self.environment, input=stdin, capture_output=True)

    def run(self, *command, stdin=b""):
        done = self.attempt(*command, stdin=stdin)
        assert done.returncode == 0, f"{command[:3]} in {self.name}: {done.stderr.decode(errors='replace')}"
        return done.stdout.decode()

    def spawn(self, *command):
        """Starts a program whose output is the container's log."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._log, "stderr": self._log}
        self._spawned.append(subprocess.Popen(self._entering(command), env=self.environment, **streams))
        return self._spawned[-1]

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def signal(self, pid, name):
        self.run("kill", f"-{name}", pid)

    def call(self, *command, stdin=b"", constants=None):
        """Runs a command as the operator does. Its input and its output must fit the contract."""
        described = contract.command_of(" ".join(map(str, command)))
        if "input" in described:
            stdin = json.dumps(contract.fitting(stdin, *described["input"])).encode()
        launcher = ["python3", "-c", WITH_CONSTANTS, json.dumps(constants)] if constants else []
        return contract.output_of(described, self.run(*launcher, *command, stdin=stdin))
