#!/usr/bin/env bash
# Runs a command with no network but loopback, since editors contact outside hosts. Whatever it starts ends with it.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"
namespaces=(--net --pid --mount-proc --kill-child)
[ "$(id -u)" = 0 ] || namespaces+=(--map-root-user)
# The shell stays, as the first process, to reap orphans.
exec unshare "${namespaces[@]}" bash -c 'trap "exit 130" INT; ip link set lo up && "$@"; exit' bash "$@"
