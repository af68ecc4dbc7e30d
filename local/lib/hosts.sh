# shellcheck shell=bash
# Plain hosts, each with sshd and dockerd. Like a node, each is one process tree in its own namespaces.

is_host() { [[ $1 != *' '* && " ${HOSTS[*]} " == *" $1 "* ]]; }

# Turns a host's address into its name, and leaves anything else as it is.
node_named() {
  local host
  for host in "${HOSTS[@]}"; do [[ $1 != "$(node_ip "$host")" ]] || set -- "$host"; done
  echo "$1"
}

create_host_credentials() {
  local home=$STATE/hosts host
  mkdir -p "$home"
  ssh-keygen -q -t ed25519 -N '' -C '' -f "$home/client-key"
  openssl rand -hex 12 | tr -d '\n' >"$home/password"
  for host in "${HOSTS[@]}"; do
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$home/$host-key"
    echo "$(node_ip "$host") $(<"$home/$host-key.pub")"
  done >"$home/known_hosts"
  ssh-keygen -q -H -f "$home/known_hosts"
}

# on_host NAME COMMAND...
on_host() {
  "${IN_CONTROL[@]}" ssh -F none -i "$STATE/hosts/client-key" -o "UserKnownHostsFile=$STATE/hosts/known_hosts" \
    -o GlobalKnownHostsFile=none -o BatchMode=yes -o ConnectTimeout=3 "root@$(node_ip "$1")" "${@:2}"
}

boot_host() {
  is_running "$1" || start_in_namespaces "$1" boot-host.sh
  await 60 "Docker on $1; see scripts/local logs $1" on_host "$1" docker version
}

# load_host_image HOST NAME: from the layout that nodes load, with the manifest that Docker wants beside it.
load_host_image() {
  local host=$1 name=$2 reference blobs missing
  reference=$(image_reference "$name")
  if on_host "$host" docker image inspect "$reference" &>/dev/null; then return; fi
  mapfile -t blobs < <(image_blobs "$name" | tail -n +2 | sed 's|^|blobs/sha256/|')
  mkdir -p "$STATE/$host/image"
  node --print 'const [tag, Config, ...Layers] = process.argv.slice(1); JSON.stringify([{ Config, RepoTags: [tag], Layers }])' \
    "$reference" "${blobs[@]}" >"$STATE/$host/image/manifest.json"
  # Docker reads no layer that it has, and it has those of the working tree's image before any other.
  missing=("${blobs[@]}")
  [[ $name == postgres ]] || mapfile -t missing < <(printf '%s\n' "${blobs[@]}" | grep -vFf <(image_blobs postgres))
  tar --create --directory "$STATE/$host/image" manifest.json --directory "$IMAGES/$name" "${missing[@]}" |
    on_host "$host" docker load --quiet
}

ensure_host() {
  mkdir -p "$STATE/$1"
  boot_host "$1"
  node_heal "$1"
  load_host_image "$1" postgres
  load_host_image "$1" postgres-18
}

# Layers never change once unpacked, and Docker replaces its records whole, so new hosts can share the first one's.
unpack_image_for_new_hosts() {
  local first=${HOSTS[0]} host
  ensure_host "$first"
  for host in "${HOSTS[@]:1}"; do
    [[ ! -d $STATE/$host ]] || continue
    rm -rf "$STATE/$host.partial"
    mkdir -p "$STATE/$host.partial/var/lib/docker"
    cp --archive --link "$STATE/$first"/var/lib/docker/{image,overlay2} "$STATE/$host.partial/var/lib/docker"
    mv "$STATE/$host.partial" "$STATE/$host"
  done
}

ensure_hosts() {
  local host jobs=() job
  have sudo || install_debian sudo
  cached "$DEBIAN_HOST_ROOT" docker.io unpack_docker
  [[ -f $STATE/hosts/known_hosts ]] || create_host_credentials
  [[ -d $STATE/${HOSTS[0]} ]] || unpack_image_for_new_hosts
  for host in "${HOSTS[@]}"; do
    ensure_host "$host" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
  local known=(--from-file "knownHosts=$STATE/hosts/known_hosts")
  publish_secret hosts --from-literal username=root --from-file "privateKey=$STATE/hosts/client-key" "${known[@]}"
  publish_secret hosts-password --from-literal username=admin --from-file "password=$STATE/hosts/password" "${known[@]}"
}

# The client is a package of its own since Debian 13.
unpack_docker() {
  unpack_debian "$DEBIAN_HOST_ROOT" docker.io
  [[ -x $DEBIAN_HOST_ROOT/usr/bin/docker ]] || unpack_debian "$DEBIAN_HOST_ROOT" docker-cli
}
