# shellcheck shell=bash
# Runs the provisioner in local/storage.

VOLUMES=$STATE/volumes

# A shared mount, so that volumes mounted under it later appear on running nodes.
create_volume_directory() {
  mkdir -p "$VOLUMES"
  mount --bind "$VOLUMES" "$VOLUMES"
  mount --make-private "$VOLUMES"
  mount --make-shared "$VOLUMES"
}

# Bundled, so that it goes on working when the checkout changes or goes.
ensure_storage() {
  local bundle=$STATE/provisioner.cjs
  (cd "$ROOT" && node_modules/.bin/esbuild local/storage/main.ts --bundle --platform=node --log-level=warning --outfile="$bundle.next")
  cmp --silent "$bundle.next" "$bundle" || stop_process storage
  mv "$bundle.next" "$bundle"
  start_process storage "${IN_CONTROL[@]}" "$(node -p process.execPath)" "$bundle" "$VOLUMES" "$PKI/control-plane.kubeconfig"
  kube apply --server-side --force-conflicts --filename "$ROOT/local/storage/classes.yaml"
}

# Each loop device was made by mount, and so goes with its last mount.
unmount_volumes() {
  while mountpoint --quiet "$VOLUMES"; do umount --recursive --lazy "$VOLUMES"; done
}

volume_loop_devices() { losetup --list --noheadings --output NAME,BACK-FILE | grep -F " $VOLUMES/" || true; }

has_no_loop_devices() { [[ -z $(volume_loop_devices) ]]; }
