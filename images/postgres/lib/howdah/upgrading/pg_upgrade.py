"""Runs pg_upgrade, from the copy to a new data directory beside it."""

import os
import re
import shutil
import subprocess

from howdah import volume
from howdah.files import Json
from howdah.initdb import initdb
from howdah.paths import UNFINISHED_DATA, UPGRADE
from howdah.plugins import plugin_defaults
from howdah.task import SCRATCH
from howdah.upgrading.programs import new_programs
from howdah.upgrading.server import SESSION, SMALL, Server

REPORTS = UNFINISHED_DATA / "pg_upgrade_output.d"
STATES = "SELECT current_setting('data_checksums') = 'on', pg_size_bytes(current_setting('wal_segment_size')) / 1048576"


def make_new_server(old: Server, request: Json) -> Server:
    """An empty one, which agrees with the old data wherever pg_upgrade needs that."""
    [(has_checksums, megabytes)] = old.query(STATES)
    shutil.rmtree(UNFINISHED_DATA, ignore_errors=True)
    initdb(UNFINISHED_DATA, [f"--username={old.user}", f"--wal-segsize={megabytes}"], has_checksums)
    conf = os.environ["HOWDAH_DEFAULTS"] + plugin_defaults() + request["conf"]
    new = Server(UNFINISHED_DATA, new_programs(), int(os.environ["PG_MAJOR"]), conf, 50433, old.user)
    new.configure(SMALL)
    return new


def freeze(new: Server) -> None:
    """pg_upgrade does this while writes are stopped, and is quicker for finding it done."""
    with new.running():
        for database in new.databases():
            new.query("VACUUM (FREEZE, ANALYZE)", database)
        new.stop()


def system_identifier(server: Server) -> str:
    return str(volume.control_data(server.data)["Database system identifier"])


def _objections(said: str) -> list[str]:
    """It explains a failed check at length, and names the objects in a file."""
    explanation = re.split(r"\bfatal\n|\*failure\*\n|\bok\n", said)[-1].replace("Failure, exiting", "")
    summary = re.split(r"(?<=[a-z)\"])\.\s", " ".join(explanation.split()))[0]
    reports = [(file.stem, file.read_text(errors="replace")) for file in sorted(REPORTS.glob("*/*.txt"))]
    logs = "".join(file.read_text(errors="replace") for file in REPORTS.glob("*/log/*.log"))
    errors = re.findall(r"(?:ERROR|FATAL):  (.*)", logs)[:1]
    named = [f"{name.replace('_', ' ')}: {' '.join(text.split())}" for name, text in reports]
    return [f"pg_upgrade says: {summary}", *(named or errors)]


def run_pg_upgrade(old: Server, new: Server, *options: str) -> list[str]:
    """Gives its objections."""
    command = ["pg_upgrade", "--link", f"--username={old.user}", f"--socketdir={SCRATCH}", *options]
    for age, server in (("old", old), ("new", new)):
        command += [
            f"--{age}-bindir={server.programs}",
            f"--{age}-datadir={server.data}",
            f"--{age}-port={server.port}",
        ]
    environment = {**os.environ, "PGOPTIONS": SESSION}
    done = subprocess.run(command, cwd=UPGRADE, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    objections = _objections(done.stdout.decode(errors="replace")) if done.returncode else []
    shutil.rmtree(REPORTS, ignore_errors=True)
    return objections
