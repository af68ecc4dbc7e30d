# shellcheck shell=bash
# Relays from the machine's loopback into the sealed network, through a Unix socket.

is_port() { [[ $1 =~ ^[1-9][0-9]{0,4}$ ]] && (($1 <= 65535)); }

check_forward() {
  is_port "$1" || misuse "'$1' is not a port"
  { [[ $2 =~ ^[A-Za-z0-9][A-Za-z0-9.-]*:([0-9]+)$ ]] && is_port "${BASH_REMATCH[1]}"; } || misuse "'$2' is not HOST:PORT"
}

is_listening() { [[ -n $(ss --no-header --listening --tcp "( src 127.0.0.1 or src 0.0.0.0 or src [::] ) and sport = :$1") ]]; }

# relay NAME LOCALPORT HOST:PORT: replaces a relay of that name that leads elsewhere.
relay() {
  local name=$1 port=$2 target=$3 socket=$RUN/$1.sock
  if is_running "$name" && is_running "$name-inner" && [[ $(<"$RUN/$name.target") == "$target" ]]; then return; fi
  stop_process "$name"
  stop_process "$name-inner"
  ! is_listening "$port" || die "another program listens on 127.0.0.1:$port"
  rm -f "$socket"
  echo "$target" >"$RUN/$name.target"
  start_process "$name-inner" "${AS_CLIENT[@]}" socat "UNIX-LISTEN:$socket,fork,backlog=128" "TCP4:$target,nodelay,connect-timeout=10"
  start_process "$name" socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128" "UNIX-CONNECT:$socket"
  await 10 "the relay's socket; see scripts/local logs $name-inner" test -S "$socket"
  await 10 "port $port; see scripts/local logs $name" is_listening "$port"
}
