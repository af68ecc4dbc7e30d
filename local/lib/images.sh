# shellcheck shell=bash
# Builds the images. Buildah needs no daemon, and leaves the machine's own Docker alone.

IMAGES=$CACHE/images
IMAGE_PREFIX=howdah.local
NODE_RUNTIME=$CACHE/node-runtime

# In a mount namespace of its own, so that an interrupted build leaves no mount.
builder() {
  unshare --mount buildah --root "$CACHE/buildah/root" --runroot "$CACHE/buildah/run" --storage-driver overlay "$@"
}

# The reference of the latest build of an image.
image_reference() { cat "$IMAGES/$1.reference"; }

# build_image NAME OPTION... CONTEXT: tags the image by its content.
build_image() {
  local name=$1
  shift
  mkdir -p "$IMAGES"
  builder build --layers --format docker --isolation chroot --network host --iidfile "$IMAGES/$name.id" \
    --tag "$IMAGE_PREFIX/$name:latest" "$@"
  echo "$IMAGE_PREFIX/$name:$(sed 's/^sha256://' "$IMAGES/$name.id" | cut -c1-12)" >"$IMAGES/$name.next"
  mv "$IMAGES/$name.next" "$IMAGES/$name.reference"
}

# Writes the OCI layout that nodes load.
export_image() {
  local layout=$IMAGES/$1 reference wanted blob
  reference=$(image_reference "$1")
  if grep -qsF "\"$reference\"" "$layout/index.json"; then return; fi
  rm -f "$layout/index.json"
  builder push --quiet --compression-format gzip --compression-level 1 "$IMAGE_PREFIX/$1:latest" "oci:$layout:$reference"
  wanted=$(image_blobs "$1")
  for blob in "$layout"/blobs/sha256/*; do [[ $wanted == *"${blob##*/}"* ]] || rm "$blob"; done
}

# share_layers NAME OTHER...: those that it has in common with the first of the others need not be compressed again.
share_layers() {
  local name=$1 other
  for other in "${@:2}"; do
    [[ ! -d $IMAGES/$name && -d $IMAGES/$other/blobs ]] || continue
    mkdir "$IMAGES/$name"
    cp --archive --link "$IMAGES/$other/blobs" "$IMAGES/$name"
  done
}

digests_in() { grep -oE 'sha256:[0-9a-f]{64}' "$@" | cut -d: -f2; }

# The manifest, configuration and layers of an exported image.
image_blobs() {
  local manifest
  manifest=$(digests_in "$IMAGES/$1/index.json")
  echo "$manifest"
  node --input-type=commonjs --eval '
    const { config, layers } = JSON.parse(require("fs").readFileSync(0));
    for (const { digest } of [config, ...layers]) console.log(digest);' <"$IMAGES/$1/blobs/sha256/$manifest" | digests_in
}

# build_once NAME KEY COMMAND...: for bases, whose contexts are too large to read on each run.
build_once() {
  local name=$1 key=$2
  shift 2
  cached "$IMAGES/$name" "$key" build_in_scratch "$IMAGES/$name" "$@"
}

build_in_scratch() {
  local scratch=$1/scratch
  shift
  mkdir -p "$scratch"
  "$@" "$scratch"
  rm -rf "$scratch"
}

debian_base() { echo "${HOWDAH_DEBIAN_BASE:-$IMAGE_PREFIX/debian:latest}"; }

node_base() { echo "${HOWDAH_NODE_BASE:-$IMAGE_PREFIX/node:latest}"; }

make_debian_base() {
  [[ -z ${HOWDAH_DEBIAN_BASE:-} ]] || return 0
  build_once debian "$DEBIAN_SUITE $DEBIAN_VARIANT $(cat "$ROOT"/local/images/{debian.Dockerfile,dpkg.cfg} <(apt_settings) | digest)" bootstrap_debian
}

# What the base needs to reach the mirror as this machine does.
apt_settings() {
  apt-config dump | grep -iE '^Acquire::(Check-Date|Check-Valid-Until|https?::Proxy) ' || true
  echo 'Acquire::Languages "none";'
}

bootstrap_debian() {
  local scratch=$1 mirror
  # With no Debian mirror among the machine's sources, mmdebstrap uses its default.
  # shellcheck disable=SC2016
  mapfile -t mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | grep '^http:' | head -n 1)
  apt_settings >"$scratch/apt.conf"
  # shellcheck disable=SC2016
  unshare --mount mmdebstrap --variant="$DEBIAN_VARIANT" --aptopt="$scratch/apt.conf" --dpkgopt="$ROOT/local/images/dpkg.cfg" \
    --customize-hook='printf "#!/bin/sh\nexit 101\n" >"$1/usr/sbin/policy-rc.d" && chmod +x "$1/usr/sbin/policy-rc.d"' \
    "$DEBIAN_SUITE" "$scratch/root.tar" "${mirror[@]}"
  build_image debian --file "$ROOT/local/images/debian.Dockerfile" "$scratch"
}

fetch_node_runtime() {
  [[ -z ${HOWDAH_NODE_BASE:-} ]] || return 0
  cached "$NODE_RUNTIME" "$NODE_PACKAGE" conda_create "$NODE_RUNTIME" "$NODE_PACKAGE"
}

make_node_base() {
  [[ -z ${HOWDAH_NODE_BASE:-} ]] || return 0
  local registry authorities key
  registry=$(npm config get registry)
  authorities=$(npm config get cafile)
  [[ -f $authorities ]] || authorities=/etc/ssl/certs/ca-certificates.crt
  key=$({
    echo "$NODE_PACKAGE $registry ${HOWDAH_DEBIAN_BASE:-$(image_reference debian)}"
    cat "$authorities" "$ROOT/local/images/node.Dockerfile"
  } | digest)
  build_once node "$key" assemble_node_base "$registry" "$authorities"
}

assemble_node_base() {
  local registry=$1 authorities=$2 scratch=$3
  mkdir -p "$scratch/node/bin"
  cp --archive --link "$NODE_RUNTIME"/bin/{node,npm,npx} "$scratch/node/bin"
  cp --archive --link "$NODE_RUNTIME/lib" "$scratch/node"
  find "$scratch/node/lib" -maxdepth 1 -name '*.a' -delete
  rm -rf "$scratch"/node/lib/node_modules/npm/{docs,man}
  cp "$authorities" "$scratch/node/authorities.crt"
  build_image node --file "$ROOT/local/images/node.Dockerfile" \
    --build-arg "BASE=$(debian_base)" --build-arg "NPM_REGISTRY=$registry" "$scratch"
}

build_pause_image() {
  build_image pause --file "$ROOT/local/images/pause.Dockerfile" "$DEBIAN_ROOT/usr/bin"
  export_image pause
}

build_postgres_image() {
  source_of_major 17
  build_image postgres "${BUILD_OPTIONS[@]}" "$ROOT/images/postgres"
  export_image postgres
}

ensure_redis_image() {
  local node
  build_image redis --build-arg "BASE=$(debian_base)" "$ROOT/images/redis"
  share_layers redis postgres
  export_image redis
  for node in $(present_nodes); do load_images "$STATE/$node" redis; done
}

build_operator_image() {
  make_node_base
  build_image operator --build-arg "BASE=$(node_base)" "$ROOT"
  export_image operator
}
