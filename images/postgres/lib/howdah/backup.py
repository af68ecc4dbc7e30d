"""Takes backups on the primary, and deletes a cluster's."""

import json

import psycopg2

from howdah import dumps, ownership
from howdah.catalog import GAP, LOGICAL, PROGRESS, STRAY, TYPES, Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.repository import OWNER, STANZA, Repository, remotes
from howdah.sql import query
from howdah.task import Task


def _primary_since() -> object:
    try:
        return query("SELECT pg_postmaster_start_time() WHERE NOT pg_is_in_recovery()")
    except psycopg2.Error:
        return None


def _physical(repository: Repository, request: Json, task: Task) -> None:
    [kind] = [short for short, long in TYPES.items() if long == request["type"]]
    task.say("Waiting for a checkpoint")
    repository.transfer(
        "backup",
        f"--type={kind}",
        f"--annotation=howdah={json.dumps(request['record'])}",
        progress=lambda done: task.say(f"Copied {done}"),
        start_fast="y",
        expire_auto="n",
        archive_timeout=300,
    )


def _expire(written: Repository, request: Json) -> None:
    # A backup can take hours, in which retention may have been lengthened.
    repository = Repository.named(request["repository"])
    if repository.location != written.location:
        raise written.failure("NoRepository", "the spec no longer names it")
    repository.patience = written.patience
    ownership.verify(repository)
    if request["type"] == "logical":
        dumps.expire(repository, request["record"].get("schedule"))
    elif "repo1-retention-full" in repository.described["options"]:
        repository.run("expire")


def _under_same_name(repository: Repository, record: Json) -> Json | None:
    alike = (each for each in Catalog(repository).backups() if each.get("name") == record["name"])
    return next((each for each in alike if each["uid"] != record["uid"] and not each.get("corrupt")), None)


def _take(request: Json, task: Task) -> Json:
    repository = Repository.named(request["repository"])
    ownership.verify(repository)
    repository.patience = 60

    def taken() -> list[Json]:
        return [each for each in Catalog(repository).backups() if each.get("uid") == request["record"]["uid"]]

    if request.get("once") and (earlier := _under_same_name(repository, request["record"])):
        return {"message": f"It was taken before, as {earlier['id']}, and so does not run again", "backup": earlier}
    # An earlier attempt may have ended just before its pod did.
    if not taken():
        (dumps.take if request["type"] == "logical" else _physical)(repository, request, task)
    backup = taken()[-1]
    message = f"Took the {backup['type']} backup {backup['id']}"
    if backup.get("corrupt"):
        raise Failure("Corrupt", f"{message}, but pages of the database fail their checksums. Older backups are kept")
    if request["expire"]:
        task.say("Removing what retention no longer keeps")
        try:
            _expire(repository, request)
        except Failure as failure:
            message += f", but older ones could not be removed. {failure}"
    return {"message": message, "backup": backup}


def take(request: Json, task: Task) -> Json:
    since = _primary_since()
    try:
        return _take(request, task)
    except (Failure, psycopg2.Error):
        if not since or since != _primary_since():
            raise Failure("Interrupted", "PostgreSQL stopped, or is no longer the primary") from None
        raise


def _purge(repository: Repository) -> str:
    catalog = Catalog(repository)
    if not ownership.is_mine(catalog.note(OWNER)):
        return f"Left {repository.location} alone, since it is not this cluster's"
    # The marker goes last, so that a purge that was cut short can be told from somebody else's archive.
    notes = [name for name in catalog.top if name.startswith((GAP, STRAY))]
    for path in [f"backup/{STANZA}", f"archive/{STANZA}", LOGICAL, *notes, PROGRESS, OWNER]:
        repository.remove(path)
    return f"Deleted the backups in {repository.location}"


def purge(request: Json, task: Task) -> Json:
    said, failed = [], False
    # In a pause, the pods' copy still has a repository that was taken out of the spec.
    for described in [each for each in remotes().get("repositories", []) if each["location"] in request["locations"]]:
        task.say(f"Deleting the backups in {described['location']}")
        try:
            said.append(_purge(Repository(described)))
        except Failure as failure:
            said.append(str(failure))
            failed = True
    if failed or not said:
        raise Failure("BackupsKept", ". ".join(said) or "The cluster's copy of its credentials is gone")
    return {"message": ". ".join(said)}
