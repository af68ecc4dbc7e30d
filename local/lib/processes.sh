# shellcheck shell=bash
# Background processes, known by name. A record holds the boot and start time too, since pids are reused.

# Prints nothing for a process that has ended.
identity_of() {
  local stat fields
  { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return 0
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} == Z ]] || echo "$1 ${fields[19]} $(</proc/sys/kernel/random/boot_id)"
}

pid_of() { cut -d' ' -f1 "$RUN/pids/$1"; }

is_running() {
  [[ -s $RUN/pids/$1 && $(identity_of "$(pid_of "$1")") == "$(<"$RUN/pids/$1")" ]]
}

is_frozen() { is_running "$1" && grep -q '^State:.T' "/proc/$(pid_of "$1")/status"; }

process_names() {
  local record
  for record in "$RUN"/pids/*; do
    if [[ -f $record ]]; then echo "${record##*/}"; fi
  done
}

# start_process NAME COMMAND...: does nothing if it already runs.
start_process() {
  local name=$1
  shift
  if is_running "$name"; then return; fi
  rm -f "$RUN/pids/$name"
  (
    # The caller's pipes and our lock must not outlive the caller.
    for descriptor in "/proc/$BASHPID/fd/"*; do
      descriptor=${descriptor##*/}
      if ((descriptor > 2)); then exec {descriptor}>&-; fi
    done
    pid=$BASHPID
    identity_of "$pid" >"$RUN/pids/$name"
    cd /
    exec setsid env --ignore-environment --default-signal PATH="$SYSTEM_PATH" HOWDAH_CACHE="$CACHE" GOGC="$GO_GARBAGE_PERCENT" "$@"
  ) </dev/null >>"$LOGS/$name.log" 2>&1 &
  disown
  await 10 "$name to start" test -s "$RUN/pids/$name"
}

# Ends the process's group, which holds the children that it forked.
stop_process() {
  if is_running "$1"; then
    local pid
    pid=$(pid_of "$1")
    kill -KILL -- "-$pid" "$pid" 2>/dev/null || true
    await 60 "$1 to end" group_has_ended "$pid"
  fi
  rm -f "$RUN/pids/$1"
}

group_has_ended() { ! pgrep --pgroup "$1" --runstates D,R,S,T,t; }

# Bash ignores SIGINT in background jobs, and containers would inherit that.
supervise() {
  while true; do
    env --default-signal "$@" || echo "$1 exited with status $?"
    sleep 1
  done
}
