# shellcheck shell=bash
# Runs steps side by side, each with its own log, and reports their times on standard error.

progress() { printf '[%3d s] %s\n' "$SECONDS" "$*" >&2; }

# begin NAME TITLE COMMAND...
begin() {
  mkdir -p "$LOGS"
  trap abort_steps INT TERM HUP
  set -m # A process group for each step, so that an interrupt can end all of it.
  run_step "$@" </dev/null &
  set +m
  printf -v "STEP_${1//-/_}" %s $!
}

# finish NAME...: a failure lets the other steps end first, so that their work stays cached.
finish() {
  local name job
  for name in "$@"; do
    job=STEP_${name//-/_}
    if ! wait "${!job}"; then
      wait
      exit 1
    fi
  done
}

step() {
  begin "$@"
  finish "$1"
}

run_step() {
  local log=$LOGS/$1.log title=$2 started=$SECONDS job
  shift 2
  set +m
  progress "$title ..."
  # Not in a condition, where bash would ignore set -e.
  "$@" >"$log" 2>&1 &
  job=$!
  if wait $job; then
    progress "$title: done in $((SECONDS - started)) s"
  else
    progress "$title: FAILED. The end of $log:"
    tail -n 40 "$log" >&2
    return 1
  fi
}

abort_steps() {
  local job
  for job in $(jobs -p); do kill -- "-$job" 2>/dev/null || true; done
  exit 130
}
