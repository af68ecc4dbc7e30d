# shellcheck shell=bash
# Runs pytest inside the PostgreSQL image, with no Kubernetes. See docs/image-tests.md.

# The checkout's programs take the place of the image's, so only the recipes decide whether it is built again.
test_image_directory() {
  echo "$CACHE/image-tests/$({
    echo "${HOWDAH_DEBIAN_BASE:-$(image_reference debian)}"
    echo "${HOWDAH_TEST_MAJOR:-17}"
    cat "$ROOT"/images/postgres/{Dockerfile,install-postgres} "$ROOT/local/images/image-tests.Dockerfile"
  } | digest)"
}

prepare_image_tests() {
  local directory
  exec 8>"$CACHE/image-tests.lock"
  flock 8
  install_debian_programs
  install_node_modules
  install_s3
  make_debian_base
  directory=$(test_image_directory)
  cached "$directory" complete unpack_test_image "$directory"
}

# Under names of its own, so that the local cluster's images stay as they are.
unpack_test_image() {
  local directory=$1 shipped=$IMAGE_PREFIX/postgres-under-test:latest
  mkdir -p "$directory"
  source_of_major "${HOWDAH_TEST_MAJOR:-17}"
  build_image postgres-under-test "${BUILD_OPTIONS[@]}" "$ROOT/images/postgres"
  build_image image-tests --file "$ROOT/local/images/image-tests.Dockerfile" --build-arg "BASE=$shipped" \
    --output "type=local,dest=$directory/root" "$ROOT/local/images"
  chmod 755 "$directory/root"
  builder inspect --type image --format '{{range .OCIv1.Config.Env}}{{println .}}{{end}}' "$shipped" |
    grep . >"$directory/environment"
  builder inspect --type image --format '{{.OCIv1.Config.User}}' "$shipped" >"$directory/user"
}

# This is the first process of new PID, mount and network namespaces, so all that it starts and mounts ends with it.
run_image_tests() {
  local image new_root
  image=$(test_image_directory)
  # shellcheck disable=SC2034 # The S3 server's functions go by these.
  STATE=$CACHE/image-tests/run PKI=$CACHE/image-tests/run/pki IN_CONTROL=()
  new_root=$STATE/root
  umask 022
  mount --mkdir --types tmpfs tmpfs "$STATE"
  ip link set lo up
  mount_test_root "$image/root" "$new_root"
  start_test_s3 "$new_root/srv" &>"$new_root/srv/s3.log"
  "$ROOT/node_modules/.bin/esbuild" "$ROOT/test/image/support/operator-server.ts" --bundle --platform=node \
    --external:'*.node' --external:cpu-features --log-level=error --outfile="$STATE/operator.cjs"
  node "$STATE/operator.cjs" "$new_root/srv/operator.sock" &
  chroot "$new_root" python3 -m compileall -q /usr/local/lib/howdah
  await 30 "the operator's builders" test -S "$new_root/srv/operator.sock"
  chmod 666 "$new_root/srv/operator.sock"
  enter_test_root "$image" "$new_root" python3 -B -m pytest "${@#test/image/}"
}

# mount_test_root IMAGE_ROOT NEW_ROOT: the tests share /srv among their containers.
mount_test_root() {
  local new_root=$2 directory
  mount --mkdir --bind --read-only "$1" "$new_root"
  mount --types proc proc "$new_root/proc"
  mount --rbind /dev "$new_root/dev"
  for directory in dev/shm srv tmp usr/local tests; do mount --types tmpfs tmpfs "$new_root/$directory"; done
  cp --recursive "$ROOT"/images/postgres/{bin,lib} "$new_root/usr/local"
  cp --recursive "$ROOT"/test/image/* "$ROOT/images/postgres/contract.schema.json" "$new_root/tests"
  chmod --recursive a+rX "$new_root/usr/local" "$new_root/tests"
  echo "127.0.0.1 localhost $S3_NAME $(hostname)" >"$STATE/hosts"
  mount --bind "$STATE/hosts" "$new_root/etc/hosts"
}

# start_test_s3 DIRECTORY: it starts in the background, and the file s3/ready appears there once it serves.
start_test_s3() {
  create_authority
  create_s3_credentials
  install -D --mode 644 --target-directory "$1/s3" "$PKI/ca.crt" "$STATE/s3/secret-key"
  serve_s3 127.0.0.1 exec &
  { await 90 "the S3 server" has_bucket && await 90 "the S3 server's volumes" stores_objects && touch "$1/s3/ready"; } &
}

# The bucket is there some seconds before it can keep an object.
stores_objects() {
  node --input-type=module --eval "
    const url = 'http://127.0.0.1:8888/buckets/$S3_BUCKET/trial';
    await fetch(url, { method: 'PUT', body: 'kept' });
    process.exit((await (await fetch(url)).text()) === 'kept' ? 0 : 1);"
}

# enter_test_root IMAGE NEW_ROOT COMMAND...: by pivot_root, since a process under chroot may make no user namespace.
enter_test_root() {
  local environment user
  mapfile -t environment <"$1/environment"
  user=$(<"$1/user")
  # shellcheck disable=SC2016
  unshare --mount --wd "$2" sh -c 'pivot_root . mnt && umount --lazy /mnt && cd /tests && exec "$@"' - \
    env --ignore-environment "${environment[@]}" "TERM=${TERM:-dumb}" \
    setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups --no-new-privs "${@:3}"
}
