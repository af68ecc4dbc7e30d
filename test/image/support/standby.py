"""The leader of a standby cluster."""


def leader_of(new_cluster, secrets=None, **standby):
    cluster = new_cluster(name="far", standby={"enabled": True, **standby}, parameters={"max_connections": 120})
    cluster.secrets |= secrets or {}
    return cluster.instance()


def fill(leader):
    return leader.run_task(leader.fill_request({"standby": leader.cluster.operator("spec")["standby"]}))


def follow(leader):
    """As Patroni does, by its section standby_cluster."""
    upstream = leader.cluster.operator("settings")["patroni"]["standby_cluster"]
    if "host" not in upstream:
        return leader.start(restore_command=upstream["restore_command"])
    leader.spawn("/usr/sbin/pgbouncer", "/etc/howdah/remotes/upstream.ini")
    return leader.start(primary_conninfo=f"host={upstream['host']} port={upstream['port']} user=howdah_replication")


def causes(leader, **options):
    return [each["cause"] for each in leader.call("howdah-standby", **options)["problems"]]
