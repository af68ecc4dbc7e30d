"""keepalived's configuration. Each virtual IP has a file with a number, which is added to this host's priority."""

import ipaddress
import socket
from pathlib import Path

import psutil

from howdah.files import Json

HOME = Path("/run")
# keepalived gives up the address at once.
UNFIT = -254


def interface_for(vip: Json, address: str) -> str:
    """The one in the virtual IP's network, or else the one with the host's own address."""
    network = ipaddress.ip_interface(vip["address"]).network
    found = [
        (each.address, name)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and (each.address == address or ipaddress.ip_address(each.address) in network)
    ]
    if not found:
        raise SystemExit(f"howdah: no interface has {address} or is in {network}")
    return min(found, key=lambda each: (ipaddress.ip_address(each[0]) not in network, each[0] != address))[1]


def _instance(vip: Json, host: Json) -> str:
    name = vip["name"]
    # Members talk where their own addresses are. By unicast, so that no other cluster hears them.
    own = interface_for({"address": host["address"]}, host["address"])
    peers = "\n".join(host["peers"]) or "127.0.0.1"
    return f"""
track_file {name} {{
  file {HOME / name}
  weight 1
}}
vrrp_instance {name} {{
  interface {own}
  virtual_router_id {vip["routerID"]}
  priority 100
  advert_int 0.4
  unicast_src_ip {host["address"]}
  unicast_peer {{
{peers}
  }}
  virtual_ipaddress {{
    {vip["address"]} dev {vip.get("interface") or interface_for(vip, host["address"])}
  }}
  track_file {{
    {name}
  }}
}}
"""


def configuration(host: Json) -> str:
    # The refresh mends the neighbours' ARP entries after a partition has healed.
    common = "global_defs {\n  vrrp_version 3\n  vrrp_garp_master_refresh 5\n  max_auto_priority -1\n}\n"
    return common + "".join(_instance(vip, host) for vip in host["virtualIPs"])
