"""Case 42: what is noted of the last primary before a cluster hibernates."""

import json


def test_commits_count_as_replicated_only_if_all_wait_for_a_standby(new_cluster):
    primary = new_cluster(parameters={"allow_alter_system": "on"}).primary()

    def is_replicated():
        written = primary.cluster.act("NoteLastPrimary", primary=primary.name)["annotations"]
        return json.loads(written["howdah.dev/gate"])["replicated"]

    for subject in ("SYSTEM", "DATABASE template1"):
        assert is_replicated()
        primary.sql(f"ALTER {subject} SET synchronous_commit = off")
        assert not is_replicated()
        primary.sql(f"ALTER {subject} RESET synchronous_commit")
