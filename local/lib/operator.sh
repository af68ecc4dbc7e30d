# shellcheck shell=bash
# Installs the checkout's operator.

build_command() {
  cd "$ROOT" || return
  npm run build
}

install_operator() {
  local image in_namespace=(--namespace "$OPERATOR_NAMESPACE")
  image=$(image_reference operator)
  # An interrupted Helm leaves a pending revision that would block every later one.
  kube delete secrets "${in_namespace[@]}" --selector 'owner=helm,name=howdah,status in (pending-install,pending-upgrade,pending-rollback)'
  "$CONDA_BIN/helm" upgrade howdah "$ROOT/charts/howdah" --kubeconfig "$ADMIN_KUBECONFIG" "${in_namespace[@]}" \
    --install --create-namespace --take-ownership --reset-values --server-side true --force-conflicts --history-max 3 \
    --set-string "image.repository=${image%:*},image.tag=${image##*:},image.pullPolicy=IfNotPresent" \
    --set-string "settings.defaultImage=$(image_reference postgres)" \
    --set-string "settings.redisImage=$(image_reference redis 2>/dev/null || echo howdah-redis:8)" \
    --set-string "$(images_by_major | sed 's/^/settings.images./' | paste -sd,)" \
    --set-string settings.clusterLabels.howdah-test= # A test may bring its own operator for clusters with this label.
  kube wait --for condition=Established --filename "$ROOT/crds"
  if ! kube rollout status deployment/howdah "${in_namespace[@]}" --timeout 120s; then
    kube get pods "${in_namespace[@]}"
    kube logs deployment/howdah "${in_namespace[@]}" --all-pods --tail 15
    return 1
  fi
  await 60 "the previous operator to stop" no_operator_is_stopping
}

no_operator_is_stopping() {
  [[ -z $(kube get pods --namespace "$OPERATOR_NAMESPACE" --output 'jsonpath={.items[*].metadata.deletionTimestamp}') ]]
}

forward_visualizer() {
  local port=18081
  stop_process ui
  ! is_listening "$port" || die "another program listens on 127.0.0.1:$port"
  start_process ui "$(command -v node)" "$ROOT/dist/howdah.mjs" ui --port "$port" --kubeconfig "$ADMIN_KUBECONFIG"
  await 30 "the visualizer's port; see scripts/local logs ui" is_listening "$port"
  echo "http://127.0.0.1:$port/"
}
