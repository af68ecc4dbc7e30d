"""One archive has one writer."""

import json

import pytest

from support.instance import failure, succeeded
from support.repository import directory_of, files_in, in_directory, let_go_quiet
from support.waiting import until


@pytest.fixture
def owner(backed_up):
    backed_up.archive_wal()
    return backed_up


def restored(new_cluster, owner, **options):
    """A new cluster, made from the owner's repository, that names the same repository as its own."""
    repository = owner.cluster.repository
    instance = new_cluster(repository, **options).instance()
    archive = succeeded(instance.restore())["result"]["archive"]
    instance.cluster.status = {"source": {"archive": archive}}
    instance.cluster.use(repository)
    return instance.start()


def conflict_of(instance):
    problem = instance.survey(mode="claim")["problem"]
    assert problem["cause"] == "ArchiveConflict"
    return problem["message"]


def fails_to_archive(instance):
    failed = instance.sql("SELECT failed_count FROM pg_stat_archiver")
    instance.switch_wal()
    return until(lambda: instance.sql("SELECT failed_count > %s FROM pg_stat_archiver", failed))


def test_neither_a_clone_nor_a_stranger_touches_it(owner, new_cluster):
    repository = owner.cluster.repository
    owner.stop()
    let_go_quiet(repository)
    before = files_in(repository)
    stranger, namesake = (new_cluster(repository, name=name).instance() for name in ("stranger", "db"))
    for each in (stranger, namesake):
        each.initdb()
        each.start()
    for other in (restored(new_cluster, owner, name="clone"), stranger, namesake):
        assert fails_to_archive(other)
        assert f"belongs to the cluster shop/db (UID {owner.cluster.uid})" in conflict_of(other)
        assert failure(other.run_task(other.backup_request())).startswith("ArchiveConflict")
        purge = other.run_task(other.cluster.operator("request", {"type": "DeleteBackups"}))
        assert succeeded(purge)["message"].endswith("alone, since it is not this cluster's")
    assert "this cluster was not restored from it" in conflict_of(namesake)
    assert files_in(repository) == before


def test_a_cluster_made_again_from_it_takes_it_over_once_it_is_quiet(owner, new_cluster):
    repository = owner.cluster.repository
    heir = restored(new_cluster, owner)
    assert heir.survey(mode="claim")["problem"]["cause"] == "AwaitingTakeover"
    heir.commit("after")
    let_go_quiet(repository)

    # The same data, which the operator knows to have come another way.
    status, heir.cluster.status = heir.cluster.status, {"source": {"archive": "elsewhere"}}
    heir.cluster.use(repository)
    assert "was not restored from it" in conflict_of(heir)
    heir.cluster.status = status
    heir.cluster.use(repository)

    assert heir.survey()["problem"]["cause"] == "ArchiveConflict"
    assert "problem" not in heir.survey(mode="claim")
    heir.archive_wal()
    marker = json.loads((directory_of(repository) / "howdah.owner").read_text())
    assert (marker["uid"], marker["takenFrom"]) == (heir.cluster.uid, owner.cluster.uid)

    # The former owner was alive after all.
    let_go_quiet(repository)
    before = files_in(repository)
    owner.commit("unarchived")
    assert fails_to_archive(owner)
    assert "has taken it over from this one" in conflict_of(owner)
    assert files_in(repository) == before
    query = "SELECT string_agg(name, ' ' ORDER BY n) = 'a after' FROM rows"
    succeeded(heir.cluster.instance().drill(query=query))


def test_it_is_not_taken_over_after_it_has_moved_to_another_timeline(owner, new_cluster):
    heir = restored(new_cluster, owner)
    owner.commit("later")
    successor = owner.replica()
    owner.stop()
    successor.promote()
    successor.archive_wal()
    let_go_quiet(owner.cluster.repository)
    assert "moved to a timeline that this data never was on" in conflict_of(heir)


def test_an_archive_with_no_marker_is_not_claimed(new_cluster):
    primary = new_cluster(in_directory()).primary()
    (directory_of(primary.cluster.repository) / "howdah.owner").unlink()
    assert "holds an archive that is not Howdah's" in conflict_of(primary)
