"""Kubernetes allows an object 256 KiB of annotations. A configuration that needs more is in the ConfigMap's data."""

from typing import Any

from patroni.dcs import Cluster, ClusterConfig
from patroni.dcs.kubernetes import Kubernetes

cluster_from_nodes = Kubernetes._cluster_from_nodes


def cluster_with_large_config(store: Kubernetes, group: str, nodes: dict[str, Any], *more: object) -> Cluster:
    cluster = cluster_from_nodes(store, group, nodes, *more)
    config_map = nodes.get(store.config_path)
    text = config_map and config_map.data and config_map.data.get("config")
    if not text:
        return cluster
    config = ClusterConfig.from_node(cluster.config.version, text, cluster.config.modify_version)
    return Cluster(**cluster._asdict() | {"config": config})


Kubernetes._cluster_from_nodes = cluster_with_large_config
