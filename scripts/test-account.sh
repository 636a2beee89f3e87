#!/usr/bin/env bash
# Runs the agent's core tests on the scripted ChatGPT account, on Linux: npm run test:account [vitest arguments]
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- test/acp/{projection,consent,prompts,sessions,account}.test.ts
npm run --silent build
# The browser sign-in takes a fixed port, so the tests get a network of their own.
TEST_ACCOUNT=chatgpt exec bash test/editors/isolated.sh node_modules/.bin/vitest run "$@"
