#!/usr/bin/env bash
# Fails, naming each, if a process, mount, namespace, loop device, cgroup or file of the local cluster is left.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=lib/all.sh
source "$ROOT/local/lib/all.sh"

# Looks at the machine, not at the records that `down` works from.
leftovers() {
  local path
  pgrep --list-full --full "$STATE/|$RUN/|$IMAGE_STORE/|$DEBIAN_ROOT/|$CONDA_BIN/(kube-|kubelet|coredns)|local/boot-(node|host)[.]sh" | sed 's/^/process /'
  findmnt --list --noheadings --output TARGET | grep -E "^($CACHE/|$RUN|/run/netns/howdah-)" | sed 's/^/mount /'
  volume_loop_devices | sed 's/^/loop device /'
  find "$CGROUPS" -maxdepth 2 -name 'howdah-*' | sed 's/^/cgroup /'
  for path in /run/netns/howdah-* "$STATE" "$RUN"; do [[ ! -e $path ]] || echo "file $path"; done
}

found=$(leftovers || true)
[[ -z $found ]] || die "the cluster left these behind:"$'\n'"$found"
echo "Nothing of the local cluster is left."
