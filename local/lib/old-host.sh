# shellcheck shell=bash
# What a database is moved in from: a host with sshd, and a server of an older PostgreSQL. Both are in the control namespace.

OLD_HOST=old.howdah.test
OLD_UID=60999

create_old_host() {
  local home=$STATE/old-host
  mkdir -p "$home"/{srv,etc}
  ssh-keygen -q -t ed25519 -N '' -C '' -f "$home/etc/host-key"
  ssh-keygen -q -t ed25519 -N '' -C '' -f "$home/client-key"
  install --mode 644 "$home/client-key.pub" "$home/srv/authorized_keys"
  openssl rand -hex 12 | tr -d '\n' >"$home/password"
  printf '%s\n' root:x:0:0::/:/bin/false sshd:x:60998:65534::/run/sshd:/bin/false "postgres:x:$OLD_UID:$OLD_UID::/srv:/bin/sh" >"$home/etc/passwd"
  echo "postgres:$(openssl passwd -6 -in "$home/password"):20000::::::" >"$home/etc/shadow"
  cat >"$home/etc/sshd_config" <<END
ListenAddress $CONTROL_IP
HostKey $home/etc/host-key
AuthorizedKeysFile /srv/authorized_keys
AllowUsers postgres
PidFile none
END
  chown "$OLD_UID" "$home/srv"
}

ensure_old_host() {
  # Prefix for a command that has the host's own users and /srv, and leaves the machine's alone.
  # shellcheck disable=SC2016
  ON_OLD_HOST=("${IN_CONTROL[@]}" unshare --mount sh -ec '
    mount --bind "$0/etc/passwd" /etc/passwd; mount --bind "$0/etc/shadow" /etc/shadow; mount --bind "$0/srv" /srv
    mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd; exec "$@"' "$STATE/old-host")
  [[ -d $STATE/old-host ]] || create_old_host
}

start_ssh() {
  local home=$STATE/old-host
  ensure_old_host
  start_process sshd "${ON_OLD_HOST[@]}" "$DEBIAN_ROOT/usr/sbin/sshd" -D -e -f "$home/etc/sshd_config"
  await 30 "sshd; see scripts/local logs sshd" "${IN_CONTROL[@]}" socat -u /dev/null "TCP4:$CONTROL_IP:22"
  publish_secret old-host --from-literal username=postgres --from-file "privateKey=$home/client-key" \
    --from-literal "knownHosts=$OLD_HOST $(<"$home/etc/host-key.pub")"
  publish_secret old-host-password --from-literal username=postgres --from-file "password=$home/password" \
    --from-literal "knownHosts=$OLD_HOST $(<"$home/etc/host-key.pub")"
}

start_old_postgres() {
  local bin=$CACHE/old-postgres/bin password
  cached "$CACHE/old-postgres" "$OLD_POSTGRES_PACKAGE" conda_create "$CACHE/old-postgres" "$OLD_POSTGRES_PACKAGE"
  ensure_old_host
  local as_postgres=("${ON_OLD_HOST[@]}" setpriv --reuid "$OLD_UID" --regid "$OLD_UID" --clear-groups)
  password=$(<"$STATE/old-host/password")
  [[ -d $STATE/old-host/srv/old ]] || "${as_postgres[@]}" sh -c \
    "cd / && echo $password >/srv/password && $bin/initdb --no-sync --locale C.UTF-8 --auth scram-sha-256 --pwfile /srv/password /srv/old"
  echo 'host all all all scram-sha-256' >"$STATE/old-host/srv/old/pg_hba.conf"
  start_process old-postgres "${as_postgres[@]}" "$bin/postgres" -D /srv/old -h "$CONTROL_IP" -k '' -F -c shared_buffers=16MB \
    -c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap -c wal_level=logical -c max_replication_slots=40 -c max_wal_senders=40
  await 30 "the old PostgreSQL; see scripts/local logs old-postgres" "${IN_CONTROL[@]}" "$bin/pg_isready" --host "$CONTROL_IP"
  publish_secret old-database --from-literal "uri=postgresql://postgres:$password@$OLD_HOST/postgres"
}
