# shellcheck shell=bash
# The images of PostgreSQL's other major versions. Their packages come from Debian's other suites and from conda-forge.

CONDA_16=$CACHE/postgres-16-package
VERSION_IMAGES=(postgres-15-full postgres-16 postgres-17-full postgres-18-full)

# Sets BUILD_OPTIONS to where that major's packages come from, and which extensions cannot be had there.
source_of_major() {
  local source='' without=''
  BUILD_OPTIONS=()
  case $1 in
    15) source=bookworm without='pgvector postgis-3' ;;
    16)
      cached "$CONDA_16" "$POSTGRES_16_PACKAGE" package_conda_16
      source='deb [trusted=yes] file:/mnt ./' without='pgaudit pgvector'
      BUILD_OPTIONS=(--volume "$CONDA_16:/mnt:ro")
      ;;
    18) source=forky without=jit ;;
  esac
  BUILD_OPTIONS+=(--build-arg "BASE=$(debian_base)" --build-arg "PG_MAJOR=$1" --build-arg "PG_SOURCE=$source" --build-arg "WITHOUT=$without")
}

# No Debian suite has 16, so conda-forge's build is wrapped as a package, in a repository of its own.
package_conda_16() {
  local tree=$CONDA_16/tree home=/usr/lib/postgresql/16
  conda_create "$tree$home" --relocate-prefix "$home" --always-copy "$POSTGRES_16_PACKAGE"
  rm -rf "${tree:?}$home"/{include,conda-meta,share/{doc,man}}
  mkdir -m 755 "$tree/DEBIAN"
  printf '%s\n' 'Package: postgresql-16' 'Version: 16' 'Architecture: all' 'Maintainer: Howdah' 'Description: From conda-forge' >"$tree/DEBIAN/control"
  chmod -R a+rX "$CONDA_16"
  dpkg-deb --build -Znone "$tree" "$CONDA_16/postgresql-16.deb"
  {
    cat "$tree/DEBIAN/control"
    printf '%s\n' 'Filename: postgresql-16.deb' "Size: $(stat --format %s "$CONDA_16/postgresql-16.deb")" \
      "SHA256: $(sha256sum <"$CONDA_16/postgresql-16.deb" | cut -d' ' -f1)"
  } >"$CONDA_16/Packages"
  rm -rf "$tree"
}

# build_version_image postgres-MAJOR[-full]
build_version_image() {
  local major variant
  IFS=- read -r _ major variant <<<"$1"
  source_of_major "$major"
  build_image "$1" "${BUILD_OPTIONS[@]}" --build-arg "VARIANT=${variant:-standard}" "$ROOT/images/postgres"
  share_layers "$1" "postgres-$major" postgres
  export_image "$1"
}

# The one in the docs, for an extension that no variant has.
build_extended_image() {
  local context=$IMAGES/postgres-extended.context
  mkdir -p "$context"
  grep -A 2 '^FROM ' "$ROOT/docs/extensions.md" | sed "s|^FROM .*|FROM $IMAGE_PREFIX/postgres-18:latest|" >"$context/Dockerfile"
  build_image postgres-extended "$context"
  share_layers postgres-extended postgres-18
  export_image postgres-extended
}

ensure_versions() {
  local name node
  for name in "${VERSION_IMAGES[@]}"; do build_version_image "$name"; done
  build_extended_image
  for node in $(present_nodes); do load_images "$STATE/$node" "${VERSION_IMAGES[@]}" postgres-extended; done
  touch "$STATE/versions"
}

# The operator's setting `images`, as MAJOR=IMAGE. Hosts have only the standard variant of 18, so that stays the default.
images_by_major() {
  if [[ -f $IMAGES/postgres-18.reference ]]; then echo "18=$(image_reference postgres-18)"; fi
  if [[ -f $STATE/versions ]]; then printf '%s\n' "15=$(image_reference postgres-15-full)" "16=$(image_reference postgres-16)"; fi
}
