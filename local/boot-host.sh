#!/usr/bin/env bash
# boot-host.sh NAME: the first process of a host, inside the host's namespaces.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=lib/all.sh
source "$ROOT/local/lib/all.sh"
HOST=$1
DISK=$STATE/$HOST

# Whatever a login may write to is the host's own.
mount_private_directories() {
  local directory
  mkdir -p "$DISK"/{etc,etc-work,var/lib,srv,root,usr/local/bin}
  mount --types overlay overlay --options "lowerdir=/etc,upperdir=$DISK/etc,workdir=$DISK/etc-work" /etc
  for directory in /var/lib /srv /root /usr/local/bin; do mount --bind "$DISK$directory" "$directory"; done
  for directory in /run /tmp /var/log; do mount --types tmpfs tmpfs "$directory"; done
  ln -sf "$DEBIAN_HOST_ROOT/usr/bin/docker" /usr/local/bin
}

# root logs in by key, and admin by a password, which sudo asks for too. deploy has root's key, and sudo asks it nothing.
configure_logins() {
  local shared=$STATE/hosts
  mkdir -p /run/sshd
  printf '%s\n' root:x:0:0::/root:/bin/sh sshd:x:60998:65534::/run/sshd:/bin/false admin:x:60997:65534::/srv:/bin/sh \
    deploy:x:60996:65534::/srv:/bin/sh >/etc/passwd
  printf '%s\n' {root,deploy}':*:20000::::::' "admin:$(openssl passwd -6 -in "$shared/password"):20000::::::" >/etc/shadow
  printf '%s\n' 'Defaults !fqdn, secure_path=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' 'admin ALL=(ALL) ALL' \
    'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
  install --mode 644 "$shared/client-key.pub" /etc/authorized_keys
  cp --remove-destination "$STATE/resolv.conf" /etc/resolv.conf
  echo "127.0.0.1 localhost $HOST" >/etc/hosts
  printf '%s\n' "HostKey $shared/$HOST-key" 'AuthorizedKeysFile /etc/authorized_keys' 'PidFile /run/sshd.pid' 'Port '{22,2222} \
    'SetEnv PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' >/etc/sshd_config
}

main() {
  mount_private_directories
  mount --make-rshared /
  echo "$HOST" >/proc/sys/kernel/hostname
  configure_logins
  echo '{"oom-score-adjust": 0, "insecure-registries": ["10.77.0.1/32"]}' >/etc/docker.json
  PATH=$DEBIAN_HOST_ROOT/usr/sbin:$DEBIAN_HOST_ROOT/usr/bin:$PATH
  supervise dockerd --config-file /etc/docker.json --bridge none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
    --storage-driver overlay2 --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/howdah-$HOST" --log-level warn &
  supervise "$DEBIAN_ROOT/usr/sbin/sshd" -D -e -f /etc/sshd_config -o LogLevel=ERROR &
  wait
}

main
