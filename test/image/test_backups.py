import re

from support.instance import DATA, failure, succeeded
from support.repository import directory_of, files_in, in_directory
from support.waiting import next_second, until


def test_each_kind_is_listed_with_its_record_and_is_taken_only_once(primary):
    record = {"dataID": "d", "schedule": "nightly", "shape": {"instances": 2}}
    kinds = ["full", "differential", "incremental", "logical"]
    taken = [primary.back_up(kind, **record) for kind in kinds]
    assert [each["type"] for each in taken] == kinds
    assert all(record.items() <= each.items() for each in taken)
    assert primary.backups() == primary.survey()["contents"]["backups"] == taken
    assert taken[2]["storedBytes"] < taken[0]["storedBytes"] / 10

    # As after a pod that ended before the operator saw its result.
    assert primary.back_up("full", uid=taken[0]["uid"]) == taken[0]
    assert primary.backups() == taken


def test_case_36_one_that_is_made_again_with_its_cluster_is_found_by_name(primary):
    first = primary.back_up(name="manual", once=True)
    assert primary.back_up(name="manual", once=True) == first
    assert primary.backups() == [first]
    assert primary.back_up("incremental", name="manual") != first


def test_one_that_is_cut_short_says_so_and_the_next_primary_takes_it(primary, replica):
    primary.signal(primary.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"), "STOP")
    request = primary.backup_request()
    task = primary.start_task(request)
    until(lambda: primary.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'CheckpointStart'"))
    assert primary.call("howdah-task", "show", task)["message"] == "Waiting for a checkpoint"
    primary.stop("immediate")
    assert failure(primary.await_task(task)).startswith("Interrupted")
    assert failure(replica.run_task(request)).startswith("Interrupted")

    replica.promote()
    succeeded(replica.run_task(request))
    assert [each["uid"] for each in replica.backups()] == [request["record"]["uid"]]


def test_one_with_a_page_that_fails_its_checksum_expires_nothing(backed_up):
    primary, [sound] = backed_up, backed_up.backups()
    primary.cluster.use(primary.cluster.repository | {"retention": {"full": 1}})
    with primary.path(f"{DATA}/{primary.sql("SELECT pg_relation_filepath('rows')")}").open("r+b") as table:
        table.seek(4000)
        table.write(b"rot")
    assert re.match("Corrupt: .*Older backups are kept", failure(primary.run_task(primary.backup_request())))
    assert [(each["id"] == sound["id"], each["corrupt"]) for each in primary.backups()] == [
        (True, False),
        (False, True),
    ]


def test_a_purge_removes_the_backups_and_nothing_beside_them(new_cluster):
    repository, taken_out = in_directory(), in_directory("other")
    primary = new_cluster(repository, taken_out).primary()
    primary.back_up()
    primary.back_up("logical")
    primary.stop()
    beside = ["notes.txt", "backup/other/file"]
    for name in beside:
        (directory_of(repository) / name).parent.mkdir(exist_ok=True)
        (directory_of(repository) / name).write_text("not ours")
    kept = files_in(taken_out)

    # The pod's copy still names both.
    primary.cluster.spec["backup"]["repositories"].remove(taken_out)
    state = primary.run_task(primary.cluster.operator("request", {"type": "DeleteBackups"}))
    assert succeeded(state)["message"].startswith("Deleted the backups in")
    assert sorted(files_in(repository)) == sorted(beside)
    assert files_in(taken_out) == kept


def test_a_purge_that_cannot_be_done_says_that_the_backups_are_kept(new_cluster):
    cluster = new_cluster(in_directory())
    del cluster.secrets["s3"]
    state = cluster.instance().run_task(cluster.operator("request", {"type": "DeleteBackups"}))
    assert re.match("BackupsKept: .*the Secret s3 does not exist", failure(state))


def test_an_incremental_backup_stores_only_the_blocks_that_changed(primary):
    primary.sql("CREATE TABLE noise AS SELECT n, gen_random_uuid() FROM generate_series(1, 400000) AS n")
    primary.sql("VACUUM FREEZE noise")
    full = primary.back_up()
    next_second()
    primary.sql("DELETE FROM noise WHERE n = 1")
    assert primary.back_up("incremental")["storedBytes"] < full["storedBytes"] / 20
    succeeded(primary.cluster.instance().drill(query="SELECT count(*) = 399999 FROM noise", database="postgres"))
