"""For a store in etcd."""

from patroni.dcs.etcd import AbstractEtcdClientWithFailover as EtcdClient


def reload_voters(client: EtcdClient, config: dict) -> None:
    """Patroni would keep those that it started with."""
    voters = [f"https://{voter}" for voter in config["hosts"]]
    if set(voters) != set(client._config["hosts"]):
        client._config["hosts"] = voters
        client._update_machines_cache = True


EtcdClient.reload_config = reload_voters
