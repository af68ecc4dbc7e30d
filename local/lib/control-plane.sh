# shellcheck shell=bash
# etcd, the API server, controllers, scheduler and DNS, in the control namespace.

# The conntrack limits are the whole machine's, so zero leaves them alone.
KUBE_PROXY=("$CONDA_BIN/kube-proxy" --kubeconfig "$PKI/proxy.kubeconfig" --proxy-mode iptables --cluster-cidr "$POD_CIDR"
  --oom-score-adj 0 --conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0)

ensure_control_plane() {
  cluster_exists || create_cluster
  relay api-relay "$API_PORT" "127.0.0.1:$API_PORT"
  api_start
  local client=(--kubeconfig "$PKI/control-plane.kubeconfig" --leader-elect=false --secure-port 0 --kube-api-qps 500 --kube-api-burst 1000)
  start_process controllers "${IN_CONTROL[@]}" "$CONDA_BIN/kube-controller-manager" "${client[@]}" \
    --service-account-private-key-file "$PKI/service-accounts.key" --root-ca-file "$PKI/ca.crt" \
    --flex-volume-plugin-dir "$STATE/volume-plugins"
  start_process scheduler "${IN_CONTROL[@]}" "$CONDA_BIN/kube-scheduler" "${client[@]}"
  start_dns
}

create_cluster() {
  down # Whatever a crash left.
  install -d --mode 700 "$STATE" "$RUN" "$RUN/pids"
  echo "$CACHE" >"$RUN/cache"
  create_control_network
  create_credentials
  create_volume_directory
  # A crash discards the cluster, so etcd has no use for fsync.
  start_process etcd "${IN_CONTROL[@]}" etcd --data-dir "$STATE/etcd" --unsafe-no-fsync --logger zap --log-level warn
  touch "$STATE/created"
}

start_dns() {
  cat >"$STATE/Corefile" <<END
cluster.local:53 in-addr.arpa:53 {
  bind $CONTROL_IP
  errors
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $PKI/control-plane.kubeconfig howdah-local
    pods insecure
  }
}
howdah.test:53 {
  bind $CONTROL_IP
  template IN A {
    answer "{{ .Name }} 60 IN A $CONTROL_IP"
  }
  template ANY ANY {
    rcode NOERROR
  }
}
.:53 {
  bind $CONTROL_IP
  template ANY ANY {
    rcode NXDOMAIN
  }
}
END
  start_process dns "${IN_CONTROL[@]}" "$CONDA_BIN/coredns" -conf "$STATE/Corefile"
}

# Serves `run` and `forward`. It borrows a node's name, or it would wait 30 s for a Node of its own.
start_client_proxy() {
  start_process proxy "${IN_CONTROL[@]}" "${KUBE_PROXY[@]}" --hostname-override "${NODES[0]}" --bind-address "$CONTROL_IP"
}

api_start() {
  local options=(--enable-priority-and-fairness=false) # It takes CPU time, and only a fleet's load needs it.
  # A bare cluster's simulated kubelet speaks WebSocket, which would otherwise be translated to SPDY.
  [[ ! -f $STATE/bare ]] || options=(--feature-gates TranslateStreamCloseWebsocketRequests=false)
  if is_frozen api; then api_thaw; fi
  start_process api "${IN_CONTROL[@]}" "$CONDA_BIN/kube-apiserver" --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$CONTROL_IP" --secure-port "$API_PORT" --service-cluster-ip-range "$SERVICE_CIDR" \
    --tls-cert-file "$PKI/api.crt" --tls-private-key-file "$PKI/api.key" --client-ca-file "$PKI/ca.crt" \
    --token-auth-file "$PKI/tokens.csv" --authorization-mode Node,RBAC --allow-privileged \
    --enable-admission-plugins NodeRestriction,OwnerReferencesPermissionEnforcement,PodSecurity \
    --service-account-key-file "$PKI/service-accounts.key" --service-account-signing-key-file "$PKI/service-accounts.key" \
    --service-account-issuer https://kubernetes.default.svc.cluster.local \
    --kubelet-preferred-address-types InternalIP --kubelet-certificate-authority "$PKI/ca.crt" \
    --kubelet-client-certificate "$PKI/kubelet-client.crt" --kubelet-client-key "$PKI/kubelet-client.key" \
    --audit-policy-file "$ROOT/local/audit-policy.yaml" --audit-log-path "$STATE/audit.log" "${options[@]}"
  await 120 "the API server; see scripts/local logs api" kube get --raw /readyz --request-timeout 2s
}

api_stop() { stop_process api; }

api_freeze() { signal_api STOP; }

api_thaw() { signal_api CONT; }

signal_api() {
  is_running api || die "the API server is stopped; start it with scripts/local api start"
  kill "-$1" "$(pid_of api)"
}
