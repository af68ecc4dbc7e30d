# shellcheck shell=bash
# Shows what is running.

state_of() {
  if ! is_running "$1"; then
    if is_node "$1" || is_host "$1"; then echo "powered off"; else echo stopped; fi
  elif is_frozen "$1"; then
    echo frozen
  elif is_cut "$1"; then
    echo "running, cut off"
  elif [[ -f $RUN/$1.target ]]; then
    echo "running, to $(<"$RUN/$1.target")"
  else
    echo running
  fi
}

show_status() {
  local name
  for name in etcd api api-relay controllers scheduler dns proxy storage $(present_nodes) $(process_names | grep -Ex 'h[0-9]|forward-[0-9]+'); do
    printf '%-14s %s\n' "$name" "$(state_of "$name")"
  done
  [[ $(state_of api) == running ]] || return 0
  echo
  kube get nodes --request-timeout 5s
  echo
  kube get pods --namespace "$OPERATOR_NAMESPACE" --request-timeout 5s
}

show_log() {
  local log names=(operator)
  if [[ $1 == operator ]]; then
    require_cluster
    kube logs deployment/howdah --namespace "$OPERATOR_NAMESPACE" --all-pods --prefix=false --tail -1 --request-timeout 10s
  elif [[ $1 != */* && -f $LOGS/$1.log ]]; then
    cat "$LOGS/$1.log"
  else
    for log in "$LOGS"/*.log; do [[ ! -f $log ]] || names+=("$(basename "$log" .log)"); done
    misuse "no log named '$1'; the logs are: ${names[*]}"
  fi
}
