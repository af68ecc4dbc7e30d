# shellcheck shell=bash
# The order of `up`. Each step starts as soon as what it needs is there.

# Sets WITH_OPERATOR, WITH_HOSTS, WITH_SPARE_NODE, WITH_PAST_RELEASES, WITH_VERSIONS, WITH_REDIS and EXTRAS.
# shellcheck disable=SC2034
parse_up_options() {
  local extra usage="usage: scripts/local up [--no-operator] [--with s3,azure,hosts,spare-node,ssh,old-postgres,prometheus,clients,release,past-releases,versions,redis]"
  WITH_OPERATOR=true WITH_HOSTS=false WITH_SPARE_NODE=false WITH_PAST_RELEASES=false WITH_VERSIONS=false WITH_REDIS=false EXTRAS=()
  while (($# > 0)); do
    case $1 in
      --no-operator) WITH_OPERATOR=false ;;
      --with=*) set -- --with "${1#*=}" "${@:2}" && continue ;;
      --with)
        [[ -n ${2:-} ]] || misuse "$usage"
        for extra in ${2//,/ }; do
          case $extra in
            hosts) WITH_HOSTS=true ;;
            spare-node) WITH_SPARE_NODE=true ;;
            past-releases) WITH_PAST_RELEASES=true ;;
            versions) WITH_VERSIONS=true ;;
            redis) WITH_REDIS=true ;;
            s3 | azure | ssh | old-postgres | prometheus | clients | release) EXTRAS+=("$extra") ;;
            *) misuse "there is no '$extra'; $usage" ;;
          esac
        done
        shift
        ;;
      *) misuse "unknown option '$1'; $usage" ;;
    esac
    shift
  done
}

start_extras() {
  local extra
  for extra in "${EXTRAS[@]}"; do "start_${extra/-/_}"; done
}

up() {
  local with_operator=$WITH_OPERATOR images=(pause postgres postgres-18)
  if $with_operator; then images+=(operator); fi
  if [[ -f $STATE/bare ]]; then down; fi
  cluster_exists || rm -rf "$LOGS"

  begin debian-programs "Programs from Debian" install_debian_programs
  begin tools "Programs from conda-forge" install_conda_programs
  begin node-modules "npm packages" install_node_modules
  finish debian-programs
  begin debian-base "Debian base image" make_debian_base
  finish tools node-modules
  begin control-plane "Control plane and storage" start_services
  if $with_operator; then begin node-runtime "Node.js for the operator's image" fetch_node_runtime; fi
  finish debian-base
  begin postgres-image "PostgreSQL images" build_node_images
  if $with_operator; then
    finish node-runtime
    begin operator-image "Operator image" build_operator_image
    step command "The howdah command" build_command
    finish operator-image
  fi
  finish control-plane
  if ((${#EXTRAS[@]} > 0)); then begin extras "${EXTRAS[*]}" start_extras; fi
  finish postgres-image
  step nodes "Nodes and their images" ensure_nodes "${images[@]}"
  if $WITH_VERSIONS; then step versions "Other versions and their images" ensure_versions; fi
  if $WITH_REDIS; then step redis "Redis image" ensure_redis_image; fi
  if $with_operator; then step install "Operator" install_operator; fi
  if ((${#EXTRAS[@]} > 0)); then finish extras; fi
  if $WITH_HOSTS; then step hosts "Hosts and their image" ensure_hosts; fi
  if $WITH_PAST_RELEASES; then step past-releases "Past releases and their images" ensure_past_releases; fi
  step services "Service routing" ensure_service_routing
  # shellcheck disable=SC2016
  progress 'The cluster is up. To use it: eval "$(scripts/local env)"'
}

bare() {
  step debian-programs "Programs from Debian" install_debian_programs
  step tools "Programs from conda-forge" install_conda_programs
  step node-modules "npm packages" install_node_modules
  step node-runtime "Node.js for the operator's image" fetch_node_runtime
  step command "The howdah command" build_command
  step last-release "The last release's command" build_last_release
  step control-plane "etcd and the API server" start_bare_control_plane
}

start_bare_control_plane() {
  # shellcheck disable=SC2034
  GO_GARBAGE_PERCENT=100 # Go's default, since a large fleet needs the memory.
  create_cluster
  relay api-relay "$API_PORT" "127.0.0.1:$API_PORT"
  touch "$STATE/bare"
  api_start
}

start_services() {
  ensure_control_plane
  ensure_storage
}

build_node_images() {
  build_pause_image
  build_postgres_image
  build_version_image postgres-18
}

ensure_service_routing() {
  start_client_proxy
  await 60 "DNS and kube-proxy; see scripts/local logs dns, and proxy" \
    "${AS_CLIENT[@]}" socat -u /dev/null TCP4:kubernetes.default.svc:443,connect-timeout=1
  is_running storage || die "the provisioner has stopped; see scripts/local logs storage"
}
