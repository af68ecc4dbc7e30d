# shellcheck shell=bash
# Installs the programs that the cluster is made of.

DEBIAN_INSTALLED=(buildah ca-certificates conntrack debian-archive-keyring iproute2 iptables libseccomp2 libwrap0 mmdebstrap
  openssh-client openssl procps socat xfsprogs)
# Unpacked into the cache: installed, they would bring services, or displace the machine's Docker.
DEBIAN_UNPACKED=(catatonit containerd containernetworking-plugins etcd-server openssh-server runc)

install_debian_programs() {
  local package missing=()
  for package in "${DEBIAN_INSTALLED[@]}"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  have psql || missing+=(postgresql-client)
  if ((${#missing[@]} > 0)); then install_debian "${missing[@]}"; fi
  cached "$DEBIAN_ROOT" "${DEBIAN_UNPACKED[*]}" unpack_debian "$DEBIAN_ROOT" "${DEBIAN_UNPACKED[@]}"
}

install_debian() {
  update_apt_once
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@"
}

update_apt_once() {
  # An unrelated source may be broken; what we need fails by name at the next step.
  [[ -n ${APT_UPDATED:-} ]] || apt-get update || true
  APT_UPDATED=yes
}

# unpack_debian DIRECTORY PACKAGE...
unpack_debian() {
  local into=$1 package
  update_apt_once
  mkdir -p "$into"
  (cd "$into" && apt-get download "${@:2}")
  for package in "$into"/*.deb; do
    dpkg-deb --extract "$package" "$into"
    rm "$package"
  done
}

# conda_create DIRECTORY PACKAGE...
conda_create() {
  have micromamba || die "this needs $MICROMAMBA_ADVICE"
  micromamba create --yes --quiet --root-prefix "$CACHE/conda" --override-channels --channel conda-forge --prefix "$@"
}

install_conda_programs() {
  local prefix=${CONDA_BIN%/bin}
  # A lock of its own, so that `tools` need not wait for a whole `up`.
  exec 8>"$prefix.lock"
  flock 8
  cached "$prefix" "${CONDA_PACKAGES[*]}" conda_create "$prefix" "${CONDA_PACKAGES[@]}"
  cached "$CACHE/mypy" "${MYPY_PACKAGES[*]}" conda_create "$CACHE/mypy" "${MYPY_PACKAGES[@]}"
  mkdir -p "$CLIENT_BIN"
  ln -sf "$CONDA_BIN"/{kubectl,helm,shellcheck,ruff} "$CACHE/mypy/bin/mypy" "$CLIENT_BIN"
}

start_release() {
  cached "$CACHE/release-tools" "${RELEASE_PACKAGES[*]}" conda_create "$CACHE/release-tools" "${RELEASE_PACKAGES[@]}"
  start_registries
}

# The drivers of docs/connecting.md. Debian 12 has only version 4 of pgx.
start_clients() {
  cached "$CACHE/python-clients" "${PYTHON_CLIENT_PACKAGES[*]}" conda_create "$CACHE/python-clients" "${PYTHON_CLIENT_PACKAGES[@]}"
  if have java && have go && [[ -f /usr/share/java/postgresql.jar && -d /usr/share/gocode/src/github.com/jackc/pgx ]]; then return; fi
  update_apt_once
  install_debian default-jdk-headless libpostgresql-jdbc-java golang-go \
    "$(apt-cache pkgnames golang-github-jackc-pgx-v | sort | tail -n 1)"
}

# Only installed: whoever runs it brings the configuration. Debian's cannot discover pods, and conda-forge has no promtool.
start_prometheus() {
  cached "$CACHE/prometheus" "$PROMETHEUS_PACKAGE" conda_create "$CACHE/prometheus" "$PROMETHEUS_PACKAGE"
  cached "$CACHE/promtool" promtool unpack_promtool
  ln -sf "$CACHE"/{prometheus/bin/prometheus,promtool/usr/bin/promtool} "$CLIENT_BIN"
}

# A package of its own since Debian 13.
unpack_promtool() {
  unpack_debian "$CACHE/promtool" prometheus
  [[ -x $CACHE/promtool/usr/bin/promtool ]] || unpack_debian "$CACHE/promtool" promtool
}

install_node_modules() {
  cd "$ROOT" || return
  node_modules_are_current || npm ci
}

# By content, because a checkout changes the lock file's time.
node_modules_are_current() {
  [[ -f node_modules/.package-lock.json ]] && node --input-type=commonjs --eval '
    const wanted = require("./package-lock.json").packages;
    const found = require("./node_modules/.package-lock.json").packages;
    const current = ([path, { version, optional }]) => path === "" || (found[path] ? found[path].version === version : optional);
    process.exit(Object.entries(wanted).every(current) ? 0 : 1);'
}
