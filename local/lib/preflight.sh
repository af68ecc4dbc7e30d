# shellcheck shell=bash
# Whether this machine can host the cluster. Installs nothing.

MICROMAMBA_ADVICE='micromamba on PATH (one static program; see "Micromamba Installation" in the Mamba manual)'

preflight() {
  local missing
  missing=$(missing_requirements)
  [[ -n $missing ]] || return 0
  cat >&2 <<END
This machine cannot host the local cluster. It needs:
$missing
To install Howdah into any other Kubernetes cluster, see docs/installing.md.
END
  exit 1
}

needs() { echo "  - $*"; }

missing_requirements() {
  if [[ $(uname -s) != Linux ]]; then
    needs "Linux (this is $(uname -s))"
    return
  fi
  have apt-get || needs "apt, as on Debian"
  have micromamba || needs "$MICROMAMBA_ADVICE"
  { have node && have npm && has_supported_node; } || needs "Node.js 20 from 20.20, 22 from 22.12, or 24 or later, with npm"
  kernel_has xfs || needs "XFS in the kernel"
  kernel_has overlay || needs "overlayfs in the kernel"
  [[ -e /dev/loop-control ]] || needs "loop devices (/dev/loop-control)"
  has_cgroup_controllers || needs "cgroups with the cpu, cpuset, memory and pids controllers"
  if ((EUID == 0)); then
    unshare --net --mount --pid --uts --fork --mount-proc true 2>/dev/null ||
      needs "permission to make network, mount and PID namespaces (a container must be privileged)"
    [[ -w $(cgroup_hierarchies | tail -n 1) ]] || needs "a writable /sys/fs/cgroup"
  else
    needs "root (this is $(id -un))"
  fi
  (($(awk '/^MemTotal/ { print $2 }' /proc/meminfo) > 3500000)) || needs "4 GB of memory"
  missing_from_cache
}

# The same as "engines" in package.json.
has_supported_node() {
  local major minor
  IFS=v. read -r _ major minor _ < <(node --version)
  ((major == 20 && minor >= 20 || major == 22 && minor >= 12 || major >= 24))
}

kernel_has() { grep -qw "$1" /proc/filesystems || modprobe --dry-run --quiet "$1" 2>/dev/null; }

missing_from_cache() {
  # Socket paths under it are limited to about 100 bytes, and it is written into configuration unquoted.
  if [[ ! $CACHE =~ ^(/[A-Za-z0-9_.-]+)+$ ]] || ((${#CACHE} > 60)); then
    needs "HOWDAH_CACHE to be an absolute path of at most 60 letters, digits and / . _ -"
    return
  fi
  local existing=$CACHE wanted=8 free
  until [[ -d $existing ]]; do existing=$(dirname "$existing"); done
  if [[ -d $CACHE/image-store ]]; then wanted=2; fi
  free=$(df --output=avail --block-size=1G "$existing" | tail -n 1)
  ((free >= wanted)) || needs "$wanted GB free for $CACHE (it has $((free)) GB; HOWDAH_CACHE moves it)"
  [[ $(stat --file-system --format=%T "$existing") != overlayfs ]] ||
    needs "$CACHE on a filesystem other than overlayfs (HOWDAH_CACHE moves it)"
}
