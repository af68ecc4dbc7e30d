#!/usr/bin/env bash
# boot-node.sh NAME: the first process of a node, inside the node's namespaces.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=lib/all.sh
source "$ROOT/local/lib/all.sh"
NODE=$1
DISK=$STATE/$NODE

mount_private_directories() {
  local directory
  mount --make-rshared /
  mount --bind "$STATE/resolv.conf" /etc/resolv.conf
  for directory in /run /var/log /var/lib/kubelet /var/lib/cni; do
    mkdir -p "$directory"
    mount --types tmpfs tmpfs "$directory"
  done
}

# Shown the values that it wants, the kubelet leaves the machine's kernel settings alone.
mask_kernel_settings() {
  local setting key
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    key=${setting%=*}
    echo "${setting#*=}" >"/run/${key//\//_}"
    [[ ! -e /proc/sys/$key ]] || mount --bind "/run/${key//\//_}" "/proc/sys/$key"
  done
}

configure_containerd() {
  mkdir -p "$DISK/cni"
  cat >"$DISK/cni/10-pods.conflist" <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "ptp",
  "ipam": {"type": "host-local", "subnet": "$(node_pod_cidr "$NODE")", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >"$DISK/containerd.toml" <<END
version = 2
root = "$DISK/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
address = "$DISK/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$(image_reference pause)"
restrict_oom_score_adj = true # Root may lack CAP_SYS_RESOURCE.
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".registry.mirrors."127.0.0.1:$REGISTRY_PORT"]
endpoint = ["http://$CONTROL_IP:$REGISTRY_PORT"]
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$DEBIAN_ROOT/usr/lib/cni"
conf_dir = "$DISK/cni"
END
}

configure_kubelet() {
  cat >"$DISK/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: true}
  x509: {clientCAFile: $PKI/ca.crt}
authorization: {mode: Webhook}
tlsCertFile: $PKI/$NODE.crt
tlsPrivateKeyFile: $PKI/$NODE.key
containerRuntimeEndpoint: unix://$DISK/containerd.sock
cgroupDriver: cgroupfs
cgroupRoot: /howdah-$NODE
clusterDNS: [$CONTROL_IP]
clusterDomain: cluster.local
resolvConf: ""
podLogsDir: $DISK/pod-logs
volumePluginDir: $DISK/volume-plugins
syncFrequency: 10s
oomScoreAdj: 0
failSwapOn: false
# There is no registry to pull a collected image from.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%", nodefs.inodesFree: "0%"}
featureGates: {KubeletInUserNamespace: true}
END
  [[ $NODE != "$SPARE_NODE" ]] || echo 'registerWithTaints: [{key: howdah.local/spare, effect: NoSchedule}]' >>"$DISK/kubelet.yaml"
}

main() {
  mount_private_directories
  mask_kernel_settings
  echo "$NODE" >/proc/sys/kernel/hostname
  configure_containerd
  configure_kubelet
  rm -f "$DISK/containerd.sock"
  supervise containerd --config "$DISK/containerd.toml" --log-level warn &
  await 60 containerd test -S "$DISK/containerd.sock"
  supervise "$CONDA_BIN/kubelet" --config "$DISK/kubelet.yaml" --kubeconfig "$PKI/$NODE.kubeconfig" --root-dir "$DISK/kubelet" \
    --node-ip "$(node_ip "$NODE")" --hostname-override "$NODE" --housekeeping-interval 30s &
  supervise "${KUBE_PROXY[@]}" --hostname-override "$NODE" &
  wait
}

main
