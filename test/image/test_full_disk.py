import pytest

from support.patroni import IS_PRIMARY, Etcd, Member, first_primary, on_hosts
from support.waiting import until

pytestmark = pytest.mark.slow


def test_a_primary_that_cannot_be_promoted_again_says_why_and_needs_only_room(new_cluster):
    cluster = new_cluster(**on_hosts())
    etcd = cluster.instance(Etcd).start()
    one = first_primary(etcd, cluster.instance(Member, volume="256M").boot())
    etcd.set_gate(open=True)
    one.sql("CREATE TABLE rows AS SELECT 1 AS n, 'a' AS name")
    # There is room for its settings, but not for the first segment of a new timeline.
    one.run("bash", "-c", "fallocate -l $(($(df --output=avail /data | tail -1) - 4096))K /data/filler")
    one.run("pg_ctl", "stop", "--no-wait")
    until(lambda: "No space left" in one.log())
    until(lambda: etcd.write_check_of(one).get("refusal") == {"cause": "DiskFull"})
    one.run("rm", "/data/filler")
    until(lambda: one.holds(IS_PRIMARY))
    assert one.rows() == "a"
