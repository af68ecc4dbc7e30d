"""S3 answers 503, or resets the connection, for one request in twenty, or for a while."""

import json
from collections import Counter

import pytest

from support.flaky_s3 import FAULTS, Flaky, tls_server
from support.instance import succeeded
from support.repository import Link, in_s3

pytestmark = pytest.mark.slow

SUM = "SELECT md5(string_agg(noise, '' ORDER BY n)) FROM noise"


def test_archiving_backups_and_restores_all_finish_with_the_right_rows(new_cluster, tmp_path):
    with tls_server(Flaky, tmp_path) as server:
        cluster = new_cluster(in_s3(s3={"endpoint": server.endpoint}))
        cluster.secrets["s3-ca"] = {"ca.crt": server.ca}
        primary = cluster.primary()
        primary.sql("CREATE TABLE noise AS SELECT n, md5(n::text) AS noise FROM generate_series(1, 200000) AS n")
        primary.back_up()
        primary.sql("UPDATE noise SET noise = 'changed' WHERE n % 1000 = 0")
        Flaky.to_break.add("backup.manifest")
        primary.back_up("incremental")
        dump, dumped = primary.back_up("logical"), primary.sql(SUM)
        for n in range(8):
            primary.sql("UPDATE noise SET noise = 'later' WHERE n = %s", n)
            [segment] = primary.fill_segments(1)
        primary.archive_wal()

        Flaky.to_break |= {"backup.info", "backup.manifest", "/bundle/", segment, "howdah.progress", ".dump", "/roles"}
        for restore, expected in (({}, primary.sql(SUM)), ({"backup": dump["id"]}, dumped)):
            copy = cluster.instance()
            succeeded(copy.restore(**restore))
            assert copy.open().sql(SUM) == expected
            copy.close()
        assert primary.survey()["contents"]["gaps"] == []
    assert not Flaky.to_break and all(Flaky.struck[fault] for fault in FAULTS)


def test_a_restore_waits_out_an_outage_in_its_copy_and_one_in_its_replay(new_cluster):
    link, refused, stages = Link(), Counter(), ("Restoring", "Replaying")
    primary = new_cluster(in_s3(s3={"endpoint": link.endpoint})).primary()
    primary.back_up()
    primary.commit("a")
    primary.archive_wal()
    primary.close()
    copy = primary.cluster.instance()

    def refuses():
        stage = json.loads(copy.path("/run/howdah/task/state.json").read_text())["message"].split()[0]
        refused[stage] += 1
        return stage in stages and refused[stage] <= 6

    link.refuses = refuses
    succeeded(copy.restore())
    assert all(refused[stage] > 6 for stage in stages)
    assert copy.open().rows() == "a"
