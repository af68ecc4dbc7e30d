# shellcheck shell=bash
# The environment of the user's shell and of `run`.

print_environment() {
  local name
  printf 'export KUBECONFIG=%q\n' "$ADMIN_KUBECONFIG"
  # shellcheck disable=SC2016
  printf 'export PATH=%q:"$PATH"\n' "$ROOT/local/bin:$CLIENT_BIN"
  printf 'export HOWDAH_LOCAL_STATE=%q\n' "$STATE"
  if [[ -d $NODE_RUNTIME ]]; then printf 'export HOWDAH_IMAGE_NODE=%q\n' "$NODE_RUNTIME/bin/node"; fi
  if [[ -d $CACHE/release-tools ]]; then printf 'export HOWDAH_RELEASE_TOOLS=%q\n' "$CACHE/release-tools/bin"; fi
  printf 'export HOWDAH_RELEASE_BASES=%q\n' "--debian-base=$(debian_base) --node-base=$(node_base)"
  if [[ -d $CACHE/python-clients ]]; then printf 'export HOWDAH_CLIENT_PYTHON=%q\n' "$CACHE/python-clients/bin/python"; fi
  if [[ -d $RELEASES ]]; then printf 'export HOWDAH_PAST_RELEASES=%q\n' "$RELEASES"; fi
  if [[ -d $STATE/old-host ]]; then printf 'export HOWDAH_OLD_HOST_SRV=%q\n' "$STATE/old-host/srv"; fi
  if [[ -d $CACHE/old-postgres ]]; then printf 'export HOWDAH_PGBENCH=%q\n' "$CACHE/old-postgres/bin/pgbench"; fi
  if [[ -f $IMAGES/postgres.reference ]]; then
    printf 'export HOWDAH_POSTGRES_IMAGE=%q HOWDAH_POSTGRES_LAYOUT=%q\n' "$(image_reference postgres)" "$IMAGES/postgres"
  fi
  for name in postgres-18 "${VERSION_IMAGES[@]}" postgres-extended redis; do
    [[ -f $IMAGES/$name.reference ]] || continue
    printf 'export HOWDAH_%s_IMAGE=%q\n' "$(tr a-z- A-Z_ <<<"$name")" "$(image_reference "$name")"
  done
}

run_in_cluster() {
  eval "$(print_environment)"
  if ! is_in_cluster_network; then
    # Stays behind in the caller's namespaces while the command runs, as the way back to them.
    tail --pid $$ --sleep-interval 0.2 --follow /dev/null </dev/null &>/dev/null &
    export HOWDAH_LOCAL_OUTSIDE=$!
  fi
  exec "${AS_CLIENT[@]}" "$@"
}

is_in_cluster_network() {
  [[ -e /proc/${HOWDAH_LOCAL_OUTSIDE:-none}/ns/net && ! /proc/$HOWDAH_LOCAL_OUTSIDE/ns/net -ef /proc/$$/ns/net ]]
}

# Builds, relays and mounts belong to the machine, so a command called inside `run` starts again outside it.
leave_cluster_network() {
  is_in_cluster_network || return 0
  exec nsenter --target "$HOWDAH_LOCAL_OUTSIDE" --net --mount env --unset HOWDAH_LOCAL_OUTSIDE "$ROOT/local/main.sh" "$@"
}
