"""Writes backups, and deletes them. A group only ever deletes those that have its own tags."""

from collections.abc import Sequence
from contextlib import suppress

from howdah_redis.clients import ADMINISTRATOR
from howdah_redis.group import Group, Json
from howdah_redis.paths import CLI
from howdah_redis.repository import FILE, Failure, Repository
from howdah_redis.tls import file_with

INSTANCE_TAG = "instance="


def _stream(repository: Repository, instance: str, tags: Sequence[str]) -> None:
    """restic stores no snapshot unless the command succeeds."""
    group = Group()
    if not (server := group.named(instance)):
        raise Failure(f"{instance} has left the group")
    tls = ["--tls", "--cacert", file_with(group.tls["ca"])] if group.tls else []
    dump = [CLI, "-h", server.address.host, "-p", str(server.address.port), "--user", ADMINISTRATOR, *tls, "--rdb", "-"]
    repository.environment["REDISCLI_AUTH"] = group.password
    marks = [f"--host={group.master_name}", f"--tag={','.join([*tags, INSTANCE_TAG + instance])}"]
    repository.run(
        "backup", "--quiet", "--retry-lock=5m", *marks, f"--stdin-filename={FILE}", "--stdin-from-command", "--", *dump
    )


def _stream_from_any(repository: Repository, instances: Sequence[str], tags: Sequence[str]) -> None:
    for instance in instances[:-1]:
        with suppress(Failure):
            return _stream(repository, instance, tags)
    _stream(repository, instances[-1], tags)


def _forget(repository: Repository, snapshots: Sequence[Json]) -> None:
    if snapshots:
        repository.run("forget", "--prune", "--retry-lock=1m", *(each["id"] for each in snapshots))


def back_up(repository: Repository, request: Json) -> Json:
    own = [*request["tags"], f"run={request['run']}"]
    if not repository.exists():
        repository.run("init")
    repository.unlock()
    # An earlier pod may have stored it, and been deleted.
    if not repository.snapshots(own):
        _stream_from_any(repository, request["instances"], own)
    stored = repository.snapshots(own)[-1]
    instance = next(tag.removeprefix(INSTANCE_TAG) for tag in stored["tags"] if tag.startswith(INSTANCE_TAG))
    sizes = {
        "sizeBytes": stored["summary"]["total_bytes_processed"],
        "storedBytes": stored["summary"]["data_added_packed"],
    }
    message = f"Stored {stored['short_id']}, from {instance}"
    try:
        if keep := request.get("keep"):
            _forget(repository, [each for each in repository.snapshots(request["tags"])[:-keep] if each != stored])
    except Failure as failure:
        message += f". Older backups were not deleted: {failure}"[:500]
    return {"message": message, "backup": {"id": stored["short_id"], "instance": instance, **sizes}}


def purge(repository: Repository, request: Json) -> Json:
    doomed = [each for tags in request["tagSets"] for each in repository.snapshots(tags)] if repository.exists() else []
    if doomed:
        repository.unlock()
    _forget(repository, doomed)
    return {"message": f"Deleted {len(doomed)} backups in {repository.location}"}
