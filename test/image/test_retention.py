import hashlib
import json
from configparser import ConfigParser
from contextlib import closing

from support.instance import succeeded
from support.repository import directory_of, in_directory
from support.waiting import until

DAY = 86400
COMPACT = (",", ":")


def retain(primary, **retention):
    primary.cluster.use(primary.cluster.repository | {"retention": retention})


def take(primary, *kinds, **options):
    return [primary.back_up(kind, **options)["id"] for kind in kinds]


def listed(primary):
    return [each["id"] for each in primary.backups()]


def test_a_count_keeps_that_many_full_backups_with_what_depends_on_them(primary):
    retain(primary, full=2)
    ids = take(primary, "full", "differential", "full", "incremental", "full")
    assert listed(primary) == ids[2:]
    retain(primary, days=1)
    ids += take(primary, "full")
    assert listed(primary) == ids[2:]

    retain(primary, full=1)
    ids += take(primary, "full", expire=False)
    assert listed(primary) == ids[2:]
    primary.commit("last")
    ids += take(primary, "incremental")
    assert listed(primary) == ids[-2:]
    succeeded(primary.cluster.instance().drill(query="SELECT name = 'last' FROM rows"))


def backdate(repository, days_by_id):
    """Edits pgBackRest's list of backups, which carries a checksum of all its entries."""
    for file in directory_of(repository).glob("backup/db/backup.info*"):
        info = ConfigParser(interpolation=None, strict=False)
        info.optionxform = str
        info.read(file)
        for name, days in days_by_id.items():
            backup = json.loads(info["backup:current"][name])
            moved = {key: backup[key] - days * DAY for key in ("backup-timestamp-start", "backup-timestamp-stop")}
            info["backup:current"][name] = json.dumps(backup | moved, separators=COMPACT)
        del info["backrest"]["backrest-checksum"]
        entries = {name: {key: json.loads(text) for key, text in info[name].items()} for name in info.sections()}
        checksum = hashlib.sha1(json.dumps(entries, separators=COMPACT).encode()).hexdigest()
        info["backrest"]["backrest-checksum"] = json.dumps(checksum)
        with file.open("w") as output:
            info.write(output, space_around_delimiters=False)


def test_days_keep_the_newest_full_backup_from_before_them_and_all_later_ones(primary):
    retain(primary, days=2)
    ids = take(primary, "full", "full", "full")
    backdate(primary.cluster.repository, dict(zip(ids, (4, 3, 1), strict=True)))
    ids += take(primary, "full")
    assert listed(primary) == ids[1:]


def test_dumps_are_counted_for_each_schedule(new_cluster):
    repository = in_directory(retention={"full": 2})
    cluster = new_cluster(repository)
    cluster.spec["backup"]["schedules"] = [{"name": "hourly", "cron": "@hourly", "type": "logical", "keep": 1}]
    primary = cluster.primary()
    asked = take(primary, "logical", "logical", "logical")
    hourly = take(primary, "logical", "logical", schedule="hourly")
    assert listed(primary) == asked[1:] + hourly[1:]
    assert sorted(each.name for each in directory_of(repository).glob("howdah.logical/*")) == listed(primary)


def test_dumps_are_kept_for_days(primary):
    ids = take(primary, "logical", "logical")
    # The pod goes by its own copy of each manifest.
    [manifest] = primary.path("/run/howdah/repositories").glob(f"*/manifests/{ids[0]}")
    dump = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(dump | {"finished": dump["finished"] - 2 * DAY - 1}))
    retain(primary, days=2)
    ids += take(primary, "logical")
    assert listed(primary) == ids[1:]


def test_retention_that_is_lengthened_during_a_backup_counts(primary):
    retain(primary, full=1)
    ids = take(primary, "full", "logical")
    checkpointer = primary.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
    primary.signal(checkpointer, "STOP")
    task = primary.start_task(primary.backup_request())
    until(lambda: primary.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'CheckpointStart'"))
    retain(primary, full=2)
    primary.signal(checkpointer, "CONT")
    ids.append(succeeded(primary.await_task(task))["result"]["backup"]["id"])
    assert listed(primary) == ids

    retain(primary, full=1)
    with closing(primary.connect()) as locking:
        locking.cursor().execute("BEGIN; LOCK rows")
        task = primary.start_task(primary.backup_request("logical"))
        until(lambda: primary.sql("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        retain(primary, full=2)
    ids.append(succeeded(primary.await_task(task))["result"]["backup"]["id"])
    assert listed(primary) == ids
