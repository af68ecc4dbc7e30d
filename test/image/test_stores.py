"""Repositories that are not in S3. Azure is tested end to end, against Azurite."""

import json

from support.repository import Link


def test_a_volume_that_is_not_mounted_is_not_taken_for_an_empty_repository(new_cluster):
    cluster = new_cluster()
    primary = cluster.primary()
    cluster.secrets["backups"] = {"stands": "for the claim"}
    cluster.use({"name": "main", "volume": {"claimName": "backups"}})
    assert primary.survey(mode="claim")["problem"]["cause"] == "NotMounted"
    state = cluster.instance().restore(ifEmpty="initialize")
    assert (state["phase"], state["cause"]) == ("failed", "NotMounted")


def test_pgbackrest_takes_the_options_for_google_and_asks_for_a_token_with_the_key(new_cluster):
    """There is no emulator, so this ends where the token service, which is a port here, hangs up."""
    cluster, link, asked = new_cluster(), Link(), []
    link.refuses = lambda: asked.append(True) or True
    primary = cluster.primary()
    key = {"client_email": "a@example.org", "private_key": cluster.certificates["tls.key"]}
    cluster.secrets["google"] = {"key.json": json.dumps(key | {"token_uri": f"{link.endpoint}/token"})}
    cluster.use({"name": "main", "gcs": {"bucket": "backups", "credentialsSecret": "google"}})
    problem = primary.survey()["problem"]
    assert asked and problem["cause"] == "Unreachable" and "gs://backups/shop/db" in problem["message"]

    cluster.secrets["google"] = {"key.json": "{}"}
    cluster.use(cluster.repository)
    assert "is not a service account's key" in primary.survey()["problem"]["message"]
