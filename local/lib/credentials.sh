# shellcheck shell=bash
# The cluster's certificates, tokens and kubeconfigs, made anew with each cluster.

create_credentials() {
  local node
  create_authority
  signed_certificate api /CN=kube-apiserver \
    "IP:127.0.0.1,IP:$CONTROL_IP,IP:$API_SERVICE_IP,DNS:kubernetes,DNS:kubernetes.default,DNS:kubernetes.default.svc,DNS:kubernetes.default.svc.cluster.local"
  signed_certificate kubelet-client /O=system:masters/CN=kube-apiserver DNS:kube-apiserver
  openssl ecparam -name prime256v1 -genkey -noout -out "$PKI/service-accounts.key"
  add_user "$ADMIN_KUBECONFIG" 127.0.0.1 admin system:masters
  add_user "$PKI/control-plane.kubeconfig" 127.0.0.1 control-plane system:masters
  add_user "$PKI/proxy.kubeconfig" "$CONTROL_IP" system:kube-proxy system:authenticated
  for node in "${NODES[@]}"; do
    signed_certificate "$node" "/CN=$node" "IP:$(node_ip "$node"),DNS:$node"
    add_user "$PKI/$node.kubeconfig" "$CONTROL_IP" "system:node:$node" system:nodes
  done
}

create_authority() {
  mkdir -p "$PKI"
  certificate ca /CN=howdah-local -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
}

# certificate NAME SUBJECT OPTION...
certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650 -config /dev/null \
    -keyout "$PKI/$1.key" -out "$PKI/$1.crt" -subj "$2" "${@:3}"
}

# signed_certificate NAME SUBJECT ALTERNATIVE_NAMES
signed_certificate() {
  certificate "$1" "$2" -CA "$PKI/ca.crt" -CAkey "$PKI/ca.key" -addext basicConstraints=CA:FALSE -addext "subjectAltName=$3"
}

# add_user KUBECONFIG SERVER USER GROUP
add_user() {
  local token
  token=$(openssl rand -hex 24)
  echo "$token,$3,$3,$4" >>"$PKI/tokens.csv"
  install --mode 600 /dev/stdin "$1" <<END
apiVersion: v1
kind: Config
clusters:
  - name: howdah-local
    cluster:
      server: https://$2:$API_PORT
      certificate-authority-data: $(base64 --wrap 0 "$PKI/ca.crt")
users:
  - name: "$3"
    user:
      token: "$token"
contexts:
  - name: howdah-local
    context: {cluster: howdah-local, user: "$3", namespace: default}
current-context: howdah-local
END
}
