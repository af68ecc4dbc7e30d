"""A PostgresCluster, for which the operator's real builders and actors say what the image is given."""

import json
import os
import shutil
import socket
import uuid
from pathlib import Path

from support import contract
from support.instance import DATA, Instance
from support.repository import user_secrets, with_directories

VERSION = int(os.environ["PG_MAJOR"])
SMALL = {"storage": {"size": "1Gi"}, "resources": {"requests": {"memory": "64Mi"}}}


class Cluster:
    def __init__(self, *repositories, name="db", status=None, jobs=2, **spec):
        self.name, self.namespace, self.uid = name, "shop", str(uuid.uuid4())
        self.spec = SMALL | {"version": VERSION, "backup": {"repositories": list(repositories), "jobs": jobs}} | spec
        self.status = status or {}
        self.secrets = user_secrets()
        self.containers = []
        self.certificates = self.operator("certificates")

    @property
    def repository(self):
        return self.spec["backup"]["repositories"][0]

    def operator(self, function, *arguments):
        """Calls a function of operator.ts."""
        given = {name: getattr(self, name) for name in ("name", "namespace", "uid", "spec", "status", "secrets")}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect("/srv/operator.sock")
            connection.sendall(json.dumps([function, given, *arguments]).encode() + b"\n")
            answer = json.load(connection.makefile())
        assert "error" not in answer, answer["error"]
        return with_directories(answer["value"])

    def act(self, actor, rewrite=lambda stdin: stdin, **arguments):
        """Runs one of the operator's actors on this cluster's instances. See actors.ts."""
        answers = []
        while "next" in (outcome := self.operator("act", {"type": actor, **arguments}, answers)):
            [instance] = (each for each in self.containers if each.name == outcome["next"]["instance"])
            done = instance.attempt(*outcome["next"]["line"], stdin=rewrite(outcome["next"]["stdin"]).encode())
            answers.append(
                {"ok": not done.returncode, "text": (done.stderr if done.returncode else done.stdout).decode()}
            )
        return outcome

    def remotes(self):
        files = self.operator("remotes")
        remotes = contract.fitting(with_directories(json.loads(files["remotes.json"])), "remotes")
        return files | {"remotes.json": json.dumps(remotes)}

    def use(self, *repositories):
        """Edits the spec's repositories, and gives every instance those and the Secrets as they now are."""
        self.spec["backup"] = self.spec["backup"] | {"repositories": list(repositories)}
        for instance in self.containers:
            if isinstance(instance, Instance) and instance.path("/data").exists():
                instance.write("/etc/howdah/remotes", self.remotes())

    def instance(self, kind=Instance, **options):
        """One with an empty volume, in which nothing runs yet."""
        self.containers.append(kind(self, f"{self.name}-{len(self.containers) + 1}", **options))
        return self.containers[-1]

    def primary(self, **options):
        """A running primary with the table `rows`, which has claimed its repositories."""
        primary = self.instance(**options)
        # initdb takes a second, so all primaries begin as copies of the first, and share its system identifier.
        new_data = Path(f"/srv/new-data-{os.getpid()}-{self.spec['version']}")
        if new_data.exists():
            shutil.copytree(new_data, primary.path(DATA))
        else:
            primary.initdb()
            shutil.copytree(primary.path(DATA), new_data)
        primary.start()
        for repository in self.spec["backup"]["repositories"]:
            assert primary.survey(repository["name"], "claim").get("problem") is None
        primary.sql("CREATE TABLE rows (n serial PRIMARY KEY, name text)")
        return primary

    def close(self):
        for container in self.containers:
            container.close()
