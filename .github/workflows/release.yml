name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: "20.20"
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the user namespaces that Codex's sandbox needs
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: npm pack
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: codex-bridge-*.tgz
          if-no-files-found: error

  executable:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, file: codex-bridge-linux-x64 }
          - { os: ubuntu-24.04-arm, file: codex-bridge-linux-arm64 }
          - { os: macos-15, file: codex-bridge-darwin-arm64 }
          - { os: windows-2025, file: codex-bridge-win32-x64.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      EXECUTABLE: build/${{ matrix.file }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          # The executable holds the Node that builds it.
          node-version: lts/*
          check-latest: true
      - name: Allow the user namespaces that Codex's sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run build:executable
      - name: Run the Codex inside it
        run: |
          "$EXECUTABLE" cli --version
      - name: Run the demo, whose script needs a POSIX shell
        if: runner.os != 'Windows'
        run: |
          "$EXECUTABLE" demo
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.file }}
          path: ${{ env.EXECUTABLE }}
          compression-level: 0
          if-no-files-found: error

  publish:
    needs: [package, executable]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum codex-bridge-* > SHA256SUMS
      - uses: actions/attest-build-provenance@v4
        with:
          subject-checksums: SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes codex-bridge-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
