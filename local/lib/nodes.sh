# shellcheck shell=bash
# The nodes. Each is one process tree in its own namespaces, with its disk in $STATE/NAME.

# The spare node is there from the first `up` that asks for it.
present_nodes() {
  local node
  # shellcheck disable=SC2153 # settings.sh sets it.
  for node in "${NODES[@]}"; do
    if [[ $node != "$SPARE_NODE" || -d $STATE/$node ]]; then echo "$node"; fi
  done
}

is_node() { [[ $1 != *' '* && " $(present_nodes | xargs) " == *" $1 "* ]]; }

# ensure_nodes IMAGE...
ensure_nodes() {
  local node nodes jobs=() job
  if $WITH_SPARE_NODE; then mkdir -p "$STATE/$SPARE_NODE"; fi
  mapfile -t nodes < <(present_nodes)
  for node in "${nodes[@]}"; do
    [[ -d $STATE/$node/containerd ]] || fill_image_store "$@"
  done
  for node in "${nodes[@]}"; do
    ensure_node "$node" "$@" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
  kube uncordon "${nodes[@]}"
  await 120 "the nodes to take pods" nodes_take_pods
  await 60 "the default ServiceAccount" kube get serviceaccount default
}

ensure_node() {
  local node=$1
  shift
  mkdir -p "$STATE/$node"
  [[ -d $STATE/$node/containerd ]] || clone_image_store "$STATE/$node/containerd"
  boot_node "$node"
  node_heal "$node"
  load_images "$STATE/$node" "$@"
  await 120 "$node to be ready; see scripts/local logs $node" node_is_ready "$node"
}

# start_in_namespaces NAME SCRIPT: for a node or a host.
start_in_namespaces() {
  node_power_off "$1"
  create_node_network "$1"
  create_node_cgroup "$1"
  # When the first process of a PID namespace dies, the kernel kills the rest: containers included.
  start_process "$1" nsenter "--net=/run/netns/howdah-$1" \
    unshare --mount --propagation slave --uts --ipc --pid --fork --kill-child --mount-proc "$ROOT/local/$2" "$1"
}

boot_node() {
  local node=$1
  if is_running "$node"; then return; fi
  start_in_namespaces "$node" boot-node.sh
  await 60 "containerd; see scripts/local logs $node" containerd_at "$STATE/$node" --connect-timeout 200ms version
}

# The Node may still say Ready from before a reboot, so ask the kubelet too.
node_is_ready() {
  kube get --raw "/api/v1/nodes/$1/proxy/healthz" --request-timeout 2s &&
    [[ $(kube get node "$1" --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}') == True ]]
}

nodes_take_pods() {
  local taints
  taints=$(kube get nodes --output 'jsonpath={.items[*].spec.taints[*].key}') && [[ $taints != *node.kubernetes.io/* ]]
}

node_cut() { set_link "$1" down; }

node_heal() { set_link "$1" up; }

set_link() {
  is_running "$1" || die "$1 is powered off; boot it with scripts/local power-on $1"
  control_ip link set "to-$1" "$2"
}

node_power_on() { if is_host "$1"; then boot_host "$1"; else boot_node "$1"; fi; }

node_power_off() {
  remove_link "$1" # First, so that its peers hear no goodbye.
  stop_process "$1"
  await 60 "the pods of $1 to end" remove_node_cgroup "$1"
  remove_netns "howdah-$1"
}
