#!/usr/bin/env bash
# Parses the command line of scripts/local.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=lib/all.sh
source "$ROOT/local/lib/all.sh"

usage() {
  cat <<END
Usage: scripts/local COMMAND

  up [--no-operator]            Start or repair the cluster, and install the current operator
     [--with EXTRA,...]         Also s3, azure, hosts (four, with sshd and dockerd), ssh (one to copy from), old-postgres, prometheus, clients,
                                spare-node (one to break), release (tools and registries to test one), past-releases (their images and commands)
                                or versions (PostgreSQL 15 and 16, and the full variants)
  bare                          Replace the cluster with etcd and an API server alone, for the fleet benchmark
  down                          Remove the cluster and its data
  check                         Say whether this machine can host the cluster
  tools                         Install kubectl, helm and the linters, without a cluster
  env                           Print the environment, for: eval "\$(scripts/local env)"
  run COMMAND...                Run a command in the cluster's network
  forward LOCALPORT HOST:PORT   Relay 127.0.0.1:LOCALPORT to an address in the cluster
  ui                            Forward the visualizer in the background, and print its address
  cut NODE, heal NODE           Take a node's or a host's link down or up
  power-off NODE, power-on NODE Kill a node or a host with all that it runs, or boot it again
  api stop|start|freeze|thaw    Disturb the API server
  dns stop|start                Kill the DNS server, or start it
  s3 stop|start                 Kill the S3 server, or start it
  s3 delay MS                   Delay each request to S3, or end that with 0
  ssh HOST [COMMAND...]         Log in to a host as root
  status                        Show the processes, nodes and operator
  logs NAME                     Print the log of a process, a step of up, or the operator
END
}

# expect COUNT SYNOPSIS ARGUMENT...
expect() {
  (($# - 2 == $1)) || misuse "usage: scripts/local $2"
}

main() {
  local command=${1:-}
  [[ $command == run ]] || leave_cluster_network "$@"
  shift || true
  case $command in
    up)
      parse_up_options "$@"
      preflight
      lock
      up
      ;;
    bare)
      expect 0 bare "$@"
      preflight
      lock
      bare
      ;;
    down)
      expect 0 down "$@"
      lock
      down
      ;;
    check)
      expect 0 check "$@"
      preflight
      echo "This machine can host the local cluster."
      ;;
    tools)
      expect 0 tools "$@"
      step tools "Programs from conda-forge" install_conda_programs
      ;;
    env)
      expect 0 env "$@"
      print_environment
      ;;
    run)
      (($# > 0)) || misuse "usage: scripts/local run COMMAND..."
      require_cluster
      run_in_cluster "$@"
      ;;
    forward)
      expect 2 "forward LOCALPORT HOST:PORT" "$@"
      check_forward "$@"
      lock
      require_cluster
      relay "forward-$1" "$1" "$2"
      ;;
    ui)
      expect 0 ui "$@"
      lock
      require_cluster
      forward_visualizer
      ;;
    cut | heal | power-off | power-on)
      expect 1 "$command NODE" "$@"
      set -- "$(node_named "$1")"
      is_node "$1" || is_host "$1" || misuse "unknown node '$1'; the nodes are $(present_nodes | xargs), and the hosts ${HOSTS[*]}"
      lock
      require_cluster
      "node_${command/-/_}" "$1"
      ;;
    api)
      [[ $* =~ ^(stop|start|freeze|thaw)$ ]] || misuse "usage: scripts/local api stop|start|freeze|thaw"
      lock
      require_cluster
      "api_$1"
      ;;
    dns)
      [[ $* =~ ^(stop|start)$ ]] || misuse "usage: scripts/local dns stop|start"
      lock
      require_cluster
      if [[ $1 == stop ]]; then stop_process dns; else start_dns; fi
      ;;
    s3)
      [[ $* =~ ^(stop|start|delay\ (0|[1-9][0-9]{0,4}))$ ]] ||
        misuse "usage: scripts/local s3 stop|start|delay MS, where MS is from 0 to 99999"
      lock
      require_cluster
      case $1 in
        stop) stop_process s3 ;;
        start) start_s3 ;;
        delay) delay_s3 "$2" ;;
      esac
      ;;
    ssh)
      (($# > 0)) || misuse "usage: scripts/local ssh HOST [COMMAND...]"
      is_host "$(node_named "$1")" || misuse "unknown host '$1'; the hosts are ${HOSTS[*]}"
      require_cluster
      on_host "$(node_named "$1")" "${@:2}"
      ;;
    status)
      expect 0 status "$@"
      require_cluster
      show_status
      ;;
    logs)
      expect 1 "logs NAME" "$@"
      show_log "$1"
      ;;
    help | -h | --help) usage ;;
    '')
      usage >&2
      exit 2
      ;;
    *) misuse "unknown command '$command'; see scripts/local help" ;;
  esac
}

main "$@"; exit # On one line, so that bash reads no more of a file that may have changed since.
