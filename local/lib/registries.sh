# shellcheck shell=bash
# An image registry and an npm registry, to try a release with. The machine and the nodes know the first by one name.

REGISTRY_PORT=15000
NPM_REGISTRY_PORT=14873

start_registries() {
  local home=$STATE/registries
  cached "$CACHE/registry" docker-registry unpack_debian "$CACHE/registry" docker-registry
  cached "$CACHE/verdaccio" "$VERDACCIO_PACKAGE" \
    npm install --prefix "$CACHE/verdaccio" --no-audit --no-fund --ignore-scripts "$VERDACCIO_PACKAGE"
  mkdir -p "$home"
  cat >"$home/registry.yaml" <<END
{version: 0.1, log: {level: warn}, storage: {filesystem: {rootdirectory: $home/images}}, http: {addr: ":$REGISTRY_PORT"}}
END
  cat >"$home/verdaccio.yaml" <<END
{storage: $home/packages, max_body_size: 50mb, web: {enable: false}, packages: {howdah: {access: \$all, publish: \$all}}}
END
  start_process registry "${IN_CONTROL[@]}" "$CACHE/registry/usr/bin/docker-registry" serve "$home/registry.yaml"
  start_process verdaccio "${IN_CONTROL[@]}" "$(node -p process.execPath)" "$CACHE/verdaccio/node_modules/.bin/verdaccio" \
    --config "$home/verdaccio.yaml" --listen "127.0.0.1:$NPM_REGISTRY_PORT"
  await 30 "the registry; see scripts/local logs registry" "${IN_CONTROL[@]}" socat -u /dev/null "TCP4:127.0.0.1:$REGISTRY_PORT"
  await 90 "Verdaccio; see scripts/local logs verdaccio" "${IN_CONTROL[@]}" socat -u /dev/null "TCP4:127.0.0.1:$NPM_REGISTRY_PORT"
  relay registry-relay "$REGISTRY_PORT" "127.0.0.1:$REGISTRY_PORT"
  relay verdaccio-relay "$NPM_REGISTRY_PORT" "127.0.0.1:$NPM_REGISTRY_PORT"
}
