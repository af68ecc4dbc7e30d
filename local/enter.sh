#!/usr/bin/env bash
# enter.sh STATE COMMAND...: runs a command with the cluster's DNS. The caller has made a mount namespace for it.
set -euo pipefail

mount --bind "$1/resolv.conf" /etc/resolv.conf
mount --bind "$1/nsswitch.conf" /etc/nsswitch.conf
exec "${@:2}"
