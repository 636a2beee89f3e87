name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Everything, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: "20.20"
          cache: npm
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the user namespaces that Codex's sandbox needs
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  tests:
    name: Tests, on ${{ matrix.os }} with the newest long-term Node
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: lts/*
          cache: npm
      - uses: rhysd/action-setup-vim@v1
        with:
          neovim: true
          version: v0.12.2
      - name: Allow the user namespaces that Codex's sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - if: runner.os != 'Windows'
        run: npm test
      - name: Run the tests that need no POSIX shell, signal or file mode
        if: runner.os == 'Windows'
        run: >-
          npm test -- test/rpc test/compatibility test/editor/text test/codex/imports
          test/acp/connection test/acp/elicitation test/acp/mcp-bridge
          test/cli/config test/cli/usage test/cli/runtime-cache
