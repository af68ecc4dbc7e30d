# shellcheck shell=bash
# The releases that users may still run: each commit of local/releases.txt, oldest first, built from git history.

RELEASES=$CACHE/releases

release_commits() { cut -c1-7 "$ROOT/local/releases.txt"; }

unpack_release() {
  local commit=$1 tree=$2
  git -C "$ROOT" cat-file -e "$commit^{commit}" ||
    die "this clone lacks the released commit $commit; get it with: git fetch --unshallow"
  mkdir -p "$tree"
  git -C "$ROOT" -c tar.umask=022 archive "$commit" | tar --extract --directory "$tree"
}

# build_release_image NAME COMMIT BASE CONTEXT: in the working tree's repository, since an upgrade changes only the tag.
build_release_image() {
  local name=$1-$2 built
  build_image "$name" --build-arg "BASE=$3" "$4"
  built=$(image_reference "$name")
  echo "$IMAGE_PREFIX/$1:$2-${built##*:}" | tee "$RELEASES/$2/$1.reference" >"$IMAGES/$name.reference"
  share_layers "$name" "$1"
  export_image "$name"
}

# The operator's image has the command, which saves an `npm ci` of the release.
copy_release_command() {
  local commit=$1 target=$2 container
  mkdir -p "$target"
  container=$(builder from "$IMAGE_PREFIX/operator-$commit:latest")
  builder run --isolation chroot --user 0 --volume "$target:/mnt" "$container" cp --recursive /opt/howdah/. /mnt
  builder rm "$container"
}

build_past_releases() {
  local commit home
  for commit in $(release_commits); do
    home=$RELEASES/$commit
    cached "$home/tree" "$commit" unpack_release "$commit" "$home/tree"
    build_release_image postgres "$commit" "$(debian_base)" "$home/tree/images/postgres"
    build_release_image operator "$commit" "$(node_base)" "$home/tree"
    cached "$home/dist" "$(image_reference "operator-$commit")" copy_release_command "$commit" "$home/dist"
  done
}

load_past_releases() {
  local commit name
  for commit in $(release_commits); do
    for name in $(present_nodes); do load_images "$STATE/$name" "postgres-$commit" "operator-$commit"; done
    for name in "${HOSTS[@]}"; do
      if is_running "$name"; then load_host_image "$name" "postgres-$commit"; fi
    done
  done
}

ensure_past_releases() {
  fetch_node_runtime
  make_node_base
  build_past_releases
  load_past_releases
}

# For the fleet benchmark, which needs no image of it.
build_last_release() {
  local commit
  commit=$(release_commits | tail -n 1)
  cached "$RELEASES/last" "$commit" unpack_and_build_release "$commit" "$RELEASES/last"
}

unpack_and_build_release() {
  unpack_release "$1" "$2"
  (cd "$2" && npm ci --ignore-scripts && npm run build)
}
