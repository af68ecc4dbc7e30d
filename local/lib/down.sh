# shellcheck shell=bash
# Removes the cluster, whole or in whatever pieces a crash left. The cache and the logs stay.

down() {
  local name
  for name in "${NODES[@]}" "${HOSTS[@]}"; do node_power_off "$name"; done
  for name in $(process_names); do stop_process "$name"; done
  unmount_volumes
  await 60 "the volumes' loop devices to be released" has_no_loop_devices
  remove_netns "$CONTROL_NETNS"
  # `ip netns add` made this mount.
  if mountpoint --quiet /run/netns && [[ -z $(ls -A /run/netns) ]]; then umount /run/netns; fi
  rm -rf --one-file-system "$STATE" "$RUN"
}
