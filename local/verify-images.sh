#!/usr/bin/env bash
# Fails unless both images work when they are built from a checkout made with umask 077 and CRLF line ends.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=lib/all.sh
source "$ROOT/local/lib/all.sh"
CHECKOUT=$(mktemp --directory)
trap 'rm -rf "$CHECKOUT"' EXIT

# try_image NAME BASE CONTEXT COMMAND...: runs the command as the image's own user.
try_image() {
  local name=$1-from-odd-checkout container user path status=0
  build_image "$name" --quiet --build-arg "BASE=$2" "$CHECKOUT/$3"
  container=$(builder from "$IMAGE_PREFIX/$name:latest")
  # `from` has run the image's ONBUILD lines, which no container runtime does.
  read -r user path < <(builder inspect --type image --format '{{.Docker.Config.User}} {{range .Docker.Config.Env}}{{if eq (printf "%.5s" .) "PATH="}}{{.}}{{end}}{{end}}{{println}}' "$IMAGE_PREFIX/$name:latest")
  builder run --isolation chroot --user "$user" --env "$path" --mount type=tmpfs,destination=/data "$container" "${@:4}" || status=$?
  builder rm "$container"
  return $status
}

cd "$ROOT"
git ls-files -z Dockerfile .dockerignore 'package*.json' tsconfig.json scripts/build.mjs src images | xargs -0 cp --parents --target-directory "$CHECKOUT"
find "$CHECKOUT" -type f -exec sed --in-place 's/$/\r/' {} +
chmod -R go-rwx "$CHECKOUT"

try_image postgres "$(debian_base)" images/postgres bash -ec 'python3 -c "import howdah.gate, howdah.mends.member"; howdah-probe'
try_image operator "$(node_base)" . node /opt/howdah/howdah.mjs --version
