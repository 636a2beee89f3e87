#!/usr/bin/env bash
# Runs the agent's core tests against another Codex release, on Linux: npm run test:codex VERSION [vitest arguments]
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:?Name a Codex version, such as 0.172.0}
shift
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[a-z0-9.]+)?$ ]] || { echo "Not a Codex version: $version" >&2; exit 1; }
# The two tests that are left out need a model that older releases do not list.
[ $# -gt 0 ] || set -- test/acp/{projection,consent,prompts,sessions}.test.ts -t '^(?!.*(every kind of content|the default model))'

prefix="$PWD/.cache/codex-$version"
[ -d "$prefix/node_modules" ] || npm install --prefix "$prefix" --no-audit --no-fund "@openai/codex@$version"
binaries=("$prefix"/node_modules/@openai/codex-*/vendor/*/bin/codex)
export CODEX_PATH=${binaries[0]}
[ -x "$CODEX_PATH" ] || { echo "No Codex executable in $prefix. Delete that folder and try again." >&2; exit 1; }

npm run --silent build
# Another release may not know the settings that keep the test profile offline, so it gets no network but loopback.
namespaces=(--net)
[ "$(id -u)" = 0 ] || namespaces+=(--map-root-user)
exec unshare "${namespaces[@]}" sh -c 'ip link set lo up && exec node_modules/.bin/vitest run "$@"' sh "$@"
