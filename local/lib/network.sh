# shellcheck shell=bash
# One bridge joins the control namespace, the nodes and the hosts. Nothing links it to the machine, and nothing has a default route.

IN_CONTROL=(nsenter "--net=/run/netns/$CONTROL_NETNS")

node_number() { if [[ $1 == h* ]]; then echo "2${1#h}"; else echo "1${1#n}"; fi; }

node_ip() { echo "10.77.0.$(node_number "$1")"; }

node_pod_cidr() { echo "10.244.${1#n}.0/24"; }

control_ip() { ip -netns "$CONTROL_NETNS" "$@"; }

create_control_network() {
  local node
  ip netns add "$CONTROL_NETNS"
  control_ip link set lo up
  control_ip link add br0 address 02:77:00:00:00:01 type bridge
  control_ip address add "$CONTROL_IP/24" dev br0
  control_ip link set br0 up
  # kube-proxy rewrites Service addresses, but a socket needs a route to them first.
  control_ip route add "$SERVICE_CIDR" dev br0
  for node in "${NODES[@]}"; do control_ip route add "$(node_pod_cidr "$node")" via "$(node_ip "$node")"; done
  printf 'nameserver %s\nsearch default.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5\n' \
    "$CONTROL_IP" >"$STATE/resolv.conf"
  { grep -v '^hosts:' /etc/nsswitch.conf; echo 'hosts: files dns'; } >"$STATE/nsswitch.conf"
}

create_node_network() {
  local node=$1 netns=howdah-$1 peer
  ip netns add "$netns"
  # A fixed MAC address keeps the neighbours' ARP entries true across a reboot.
  control_ip link add "to-$node" type veth peer name eth0 address "02:77:00:00:00:$(node_number "$node")" netns "$netns"
  control_ip link set "to-$node" master br0 up
  ip -netns "$netns" link set lo up
  ip -netns "$netns" address add "$(node_ip "$node")/24" dev eth0
  ip -netns "$netns" link set eth0 up
  ip -netns "$netns" route add "$SERVICE_CIDR" dev eth0
  for peer in "${NODES[@]}"; do
    [[ $peer == "$node" ]] || ip -netns "$netns" route add "$(node_pod_cidr "$peer")" via "$(node_ip "$peer")"
  done
  ip netns exec "$netns" sysctl --quiet --write net.ipv4.ip_forward=1
}

has_link() { control_ip link show "to-$1" &>/dev/null; }

is_cut() { has_link "$1" && [[ -z $(control_ip link show "to-$1" up) ]]; }

remove_link() {
  if has_link "$1"; then control_ip link delete "to-$1"; fi
}

remove_netns() {
  if [[ -e /run/netns/$1 ]]; then ip netns delete "$1"; fi
}

# Prefix for a command that reaches Services and pods by name. Mounts of volumes still propagate to it.
# shellcheck disable=SC2034
AS_CLIENT=("${IN_CONTROL[@]}" unshare --mount --propagation slave "$ROOT/local/enter.sh" "$STATE")
