"""What depends on the repository being in S3."""

import re
from urllib.request import Request, urlopen

import pytest

from support.instance import DATA, failure, succeeded
from support.repository import Link, in_s3, s3_client
from support.waiting import until


@pytest.fixture(scope="module")
def link():
    return Link()


@pytest.fixture(scope="module")
def primary(new_shared_cluster, link):
    """Under another UID than the image's, as OpenShift would run it."""
    primary = new_shared_cluster(in_s3(s3={"endpoint": link.endpoint})).primary(uid=1000650000)
    primary.commit("a")
    primary.back_up()
    return primary


def test_backups_dumps_drills_and_restores_work_encrypted_and_under_any_uid(primary):
    dump = primary.back_up("logical")
    primary.commit("b")
    primary.archive_wal()
    copy = primary.cluster.instance(uid=1000650000)
    succeeded(copy.drill({"backup": dump["id"]}, query="SELECT name = 'a' FROM rows"))
    succeeded(copy.restore())
    assert copy.open().rows() == "a b"
    copy.close()


@pytest.mark.parametrize(
    ("s3", "keys", "said"),
    [
        ({}, {"AWS_ACCESS_KEY_ID": "revoked"}, "AccessDenied: .*does not know the access key"),
        ({}, {"AWS_SECRET_ACCESS_KEY": "wr0ng"}, "AccessDenied: .*refuses the secret key"),
        ({"bucket": "nowhere"}, {}, "NoSuchBucket: .*the bucket does not exist"),
        ({"caSecret": None}, {}, "UntrustedServer: .*certificate is not trusted, so check endpoint and caSecret"),
    ],
)
def test_a_repository_that_cannot_be_read_is_named_and_not_taken_for_empty(primary, new_cluster, s3, keys, said):
    given = {name: value for name, value in (primary.cluster.repository["s3"] | s3).items() if value}
    cluster = new_cluster(primary.cluster.repository | {"s3": given})
    cluster.secrets["s3"] |= keys
    copy = cluster.instance()
    message = failure(copy.restore(ifEmpty="initialize"))
    assert re.match(said, message)
    assert cluster.secrets["s3"]["AWS_SECRET_ACCESS_KEY"] not in message
    assert not copy.path(DATA).exists()


def test_archiving_names_what_is_wrong_and_goes_on_with_no_restart(primary, link):
    cluster, repository, keys = primary.cluster, primary.cluster.repository, primary.cluster.secrets["s3"]
    cluster.secrets["other"] = {"passphrase": "another"}
    cluster.use(repository | {"encryptionSecret": "other"})
    assert primary.survey()["problem"]["cause"] == "WrongPassphrase"
    cluster.secrets["s3"] = keys | {"AWS_ACCESS_KEY_ID": "revoked"}
    cluster.use(repository)
    segment = primary.switch_wal()
    assert primary.survey()["problem"]["cause"] == "AccessDenied"

    cluster.secrets["s3"] = keys
    link.is_cut = True
    cluster.use(repository)
    assert primary.survey()["problem"]["cause"] == "Unreachable"
    link.is_cut = False
    # A push that began earlier may still end in its failure.
    until(lambda: "problem" not in primary.survey())
    assert primary.archive_wal() > segment
    assert primary.survey()["contents"]["gaps"] == []
    assert keys["AWS_SECRET_ACCESS_KEY"] not in primary.log()


def test_a_purge_leaves_a_repository_whose_path_begins_alike(new_cluster):
    repository = in_s3()
    neighbour = in_s3("neighbour", {"path": f"{repository['s3']['path']}2"})
    primary = new_cluster(repository, neighbour).primary()
    segment = primary.archive_wal()
    primary.cluster.use(repository)
    succeeded(primary.run_task(primary.cluster.operator("request", {"type": "DeleteBackups"})))
    assert primary.survey()["problem"]["cause"] == "NotClaimed"
    primary.cluster.use(neighbour)
    assert primary.survey("neighbour")["contents"]["progress"]["wal"] == segment


def test_case_60_a_bucket_with_dots_in_its_name_works(new_cluster):
    dotted = {"bucket": "backups.example.org", "uriStyle": "host"}
    repository = in_s3(s3=dotted)
    urlopen(Request("http://127.0.0.1:8888/buckets/backups.example.org/", method="POST")).close()
    primary = new_cluster(repository).primary()
    primary.commit("a")
    primary.back_up()
    copy = primary.cluster.instance()
    succeeded(copy.restore())
    assert copy.open().rows() == "a"
    with urlopen(f"http://127.0.0.1:8888/buckets/backups.example.org/{repository['s3']['path']}/howdah.owner") as owner:
        assert primary.cluster.uid.encode() in owner.read()

    untrusted = {name: value for name, value in repository["s3"].items() if name != "caSecret"}
    primary.cluster.use(repository | {"s3": untrusted})
    assert primary.survey()["problem"]["cause"] == "UntrustedServer"
    primary.cluster.use(in_s3(s3=dotted | {"uriStyle": "path"}))
    assert "needs uriStyle: host" in primary.survey()["problem"]["message"]


def test_a_backup_aborts_the_uploads_that_were_left_behind_and_no_others(primary):
    s3, path = s3_client(), primary.cluster.repository["s3"]["path"]
    wal = "archive/db/17-1/0000000100000000/0000000100000000000000"
    left, others = ["backup/db/1F/bundle/1", "howdah.logical/1L/0.dump", f"{wal}01-a"], ["other/file", f"{wal}FF-a"]
    for name in left + others:
        s3.create_multipart_upload(Bucket="backups", Key=f"{path}/{name}")
    assert "Unfinished" not in succeeded(primary.run_task(primary.backup_request("incremental")))["message"]
    uploads = s3.list_multipart_uploads(Bucket="backups", Prefix=f"{path}/")["Uploads"]
    assert {each["Key"] for each in uploads} == {f"{path}/{name}" for name in others}
