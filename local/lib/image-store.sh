# shellcheck shell=bash
# Gets images onto nodes. They are unpacked once, into a containerd store of which each new node gets hard links.

IMAGE_STORE=$CACHE/image-store

# containerd_at DIRECTORY ARGUMENT...
containerd_at() { "$DEBIAN_ROOT/usr/bin/ctr" --address "$1/containerd.sock" --namespace k8s.io "${@:2}"; }

# load_images DIRECTORY NAME...: loads those that the containerd there lacks.
load_images() {
  local directory=$1 name present
  shift
  present=$(containerd_at "$directory" images list --quiet)
  for name in "$@"; do
    grep -qxF "$(image_reference "$name")" <<<"$present" || load_image "$directory" "$name"
  done
}

# Sends only the blobs that are missing there, which after a source change is one small layer.
load_image() {
  local directory=$1 name=$2 present blob files=(oci-layout index.json)
  present=$(containerd_at "$directory" content list --quiet)
  for blob in $(image_blobs "$name"); do [[ $present == *"$blob"* ]] || files+=("blobs/sha256/$blob"); done
  tar --create --blocking-factor 1 --directory "$IMAGES/$name" "${files[@]}" | containerd_at "$directory" images import -
}

# fill_image_store NAME...
fill_image_store() {
  local name references=() stale
  for name in "$@"; do references+=("$(image_reference "$name")"); done
  if [[ ! -f $IMAGE_STORE/complete ]]; then
    rm -rf "$IMAGE_STORE"
  elif [[ $(<"$IMAGE_STORE/complete") == "${references[*]}" ]]; then
    return
  fi
  mkdir -p "$IMAGE_STORE"
  rm -f "$IMAGE_STORE/complete"
  cat >"$IMAGE_STORE/containerd.toml" <<END
version = 2
root = "$IMAGE_STORE/containerd"
state = "$RUN/image-store"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
[grpc]
address = "$IMAGE_STORE/containerd.sock"
END
  start_process image-store unshare --mount --net containerd --config "$IMAGE_STORE/containerd.toml"
  await 30 "the image store" containerd_at "$IMAGE_STORE" --connect-timeout 200ms version
  load_images "$IMAGE_STORE" "$@"
  for stale in $(containerd_at "$IMAGE_STORE" images list --quiet); do
    [[ " ${references[*]} " == *" $stale "* ]] || containerd_at "$IMAGE_STORE" images remove --sync "$stale"
  done
  stop_process image-store
  echo "${references[*]}" >"$IMAGE_STORE/complete"
}

# Layers never change once unpacked, so only the databases need copies of their own.
clone_image_store() {
  local target=$1 database
  rm -rf "$target.partial"
  cp --archive --link "$IMAGE_STORE/containerd" "$target.partial"
  for database in "$IMAGE_STORE"/containerd/*/*.db; do
    cp --remove-destination "$database" "$target.partial/${database#"$IMAGE_STORE/containerd/"}"
  done
  mv "$target.partial" "$target"
}
