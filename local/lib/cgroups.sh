# shellcheck shell=bash
# Each node's pods live under a cgroup of its own, in v1 and v2 alike.

CGROUPS=/sys/fs/cgroup
CGROUP_CONTROLLERS=(cpu cpuset memory pids)

is_cgroup_v2() { [[ -f $CGROUPS/cgroup.controllers ]]; }

cgroup_hierarchies() {
  if is_cgroup_v2; then echo "$CGROUPS"; else find "$CGROUPS" -mindepth 1 -maxdepth 1 -type d; fi
}

has_cgroup_controllers() {
  local controller
  for controller in "${CGROUP_CONTROLLERS[@]}"; do
    if is_cgroup_v2; then
      grep -qw "$controller" "$CGROUPS/cgroup.controllers" || return
    else
      [[ -f $CGROUPS/$controller/tasks ]] || return
    fi
  done
}

create_node_cgroup() {
  local name=howdah-$1 hierarchy controller setting
  for hierarchy in $(cgroup_hierarchies); do mkdir -p "$hierarchy/$name"; done
  if is_cgroup_v2; then
    # The kubelet wants every controller that the machine has.
    for controller in $(<"$CGROUPS/cgroup.controllers"); do
      echo "+$controller" >"$CGROUPS/cgroup.subtree_control"
      echo "+$controller" >"$CGROUPS/$name/cgroup.subtree_control"
    done
  else
    for setting in cpuset.cpus cpuset.mems; do cat "$CGROUPS/cpuset/$setting" >"$CGROUPS/cpuset/$name/$setting"; done
  fi
}

# Fails while a process is left in it.
remove_node_cgroup() {
  local hierarchy
  for hierarchy in $(cgroup_hierarchies); do
    [[ ! -d $hierarchy/howdah-$1 ]] || find "$hierarchy/howdah-$1" -depth -type d -delete || return
  done
}
