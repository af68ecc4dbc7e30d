"""Takes backups, and deletes a cluster's."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg2

from howdah import dumps, multipart, ownership, physical_backup
from howdah.catalog import GAP, LOGICAL, PROGRESS, STRAY, Catalog
from howdah.failure import Failure
from howdah.files import Json
from howdah.repository import OWNER, STANZA, Repository, remotes
from howdah.task import Task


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


def _clean_up(repository: Repository, request: Json, backup: Json) -> str:
    """Gives what there is to add to the backup's message."""
    with ThreadPoolExecutor() as pool:
        aborting = pool.submit(multipart.abort_left_behind, repository, wal_before=backup.get("walFrom", ""))
        said = ""
        try:
            if request["expire"]:
                _expire(repository, request)
        except Failure as failure:
            said += f", but older ones could not be removed. {failure}"
        try:
            aborting.result()
        except Failure as failure:
            said += f". Unfinished uploads could not be looked for, or aborted. {failure}"
    return said


def _under_same_name(stored: list[Json], record: Json) -> Json | None:
    alike = (each for each in stored if each.get("name") == record["name"])
    return next((each for each in alike if each["uid"] != record["uid"] and not each.get("corrupt")), None)


def _take(request: Json, task: Task) -> Json:
    repository = Repository.named(request["repository"])
    reading = ThreadPoolExecutor().submit(lambda: Catalog(Repository(repository.described, patience=60)).backups())
    ownership.verify(repository)
    repository.patience = 60
    stored = reading.result()

    def taken() -> list[Json]:
        return [each for each in stored if each.get("uid") == request["record"]["uid"]]

    if request.get("once") and (earlier := _under_same_name(stored, request["record"])):
        return {"message": f"It was taken before, as {earlier['id']}, and so does not run again", "backup": earlier}
    # An earlier attempt may have ended just before its pod did.
    if not taken():
        (dumps.take if request["type"] == "logical" else physical_backup.take)(repository, request, task)
        stored = Catalog(repository).backups()
    backup = taken()[-1]
    message = f"Took the {backup['type']} backup {backup['id']}"
    if backup.get("corrupt"):
        raise Failure("Corrupt", f"{message}, but pages of the database fail their checksums. Older backups are kept")
    if request["expire"]:
        task.say("Removing what retention no longer keeps")
    return {"message": message + _clean_up(repository, request, backup), "backup": backup}


def take(request: Json, task: Task) -> Json:
    since = physical_backup.source_of(request)
    try:
        return _take(request, task)
    except (Failure, psycopg2.Error) as error:
        is_primary_gone = request.get("fromStandby") and "remote-" in str(error)
        if not since or since != physical_backup.source_of(request) or is_primary_gone:
            raise Failure("Interrupted", f"PostgreSQL stopped, or changed its role. {error}") from None
        raise


def _purge(repository: Repository) -> str:
    catalog = Catalog(repository)
    if not ownership.is_mine(catalog.note(OWNER)):
        return f"Left {repository.location} alone, since it is not this cluster's"
    with suppress(Failure):
        multipart.abort_left_behind(repository, wal_before="~")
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
