# shellcheck shell=bash
# Helpers that the other libraries share.

die() {
  echo "scripts/local: $*" >&2
  exit 1
}

misuse() {
  echo "scripts/local: $*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

digest() { sha256sum | cut -c1-12; }

kube() { "$CONDA_BIN/kubectl" --kubeconfig "$ADMIN_KUBECONFIG" --cache-dir "$STATE/kubectl-cache" "$@"; }

# publish_secret NAME OPTION...: in the default namespace, where the examples find it.
publish_secret() {
  await 30 "the default namespace" kube get namespace default
  kube create secret generic "$@" --dry-run=client --output yaml | kube apply --server-side --filename -
}

# await SECONDS WHAT COMMAND...
await() {
  local limit=$1 what=$2 deadline=$((SECONDS + $1))
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "waited $limit s for $what"
    sleep 0.2
  done
}

# cached DIRECTORY KEY COMMAND...: fills an empty directory, unless it was completed for this key.
cached() {
  local directory=$1 key=$2
  shift 2
  if [[ -d $directory && -f $directory.key && $(<"$directory.key") == "$key" ]]; then return; fi
  rm -rf "$directory" "$directory.key"
  "$@"
  echo "$key" >"$directory.key"
}

# Held until this command exits.
lock() {
  ((EUID == 0)) || die "this command needs root"
  exec 9>"$LOCK"
  if ! flock --nonblock 9; then
    echo "Waiting for another scripts/local command to finish" >&2
    flock 9
  fi
  if [[ -f $RUN/cache && $(<"$RUN/cache") != "$CACHE" ]]; then
    die "this machine's cluster is in $(<"$RUN/cache"); set HOWDAH_CACHE to that, or run down with it first"
  fi
}

# The marker is written last, so a start that was interrupted counts as a crash.
cluster_exists() {
  [[ -f $RUN/cache && -f $STATE/created && -e /run/netns/$CONTROL_NETNS ]] && is_running etcd
}

require_cluster() {
  ((EUID == 0)) || die "this command needs root"
  cluster_exists || die "the cluster is not running; start it with scripts/local up"
}
