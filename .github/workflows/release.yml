name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # A run that is started by hand builds and tests everything, and publishes nothing.

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include: # The first runner also supplies the files that are the same on every system.
          - { system: linux-x64, os: ubuntu-latest, files: "*" }
          - { system: linux-arm64, os: ubuntu-24.04-arm, files: "*linux-arm64*" }
          - { system: darwin-arm64, os: macos-latest, files: "*darwin-arm64*" }
          - { system: win32-x64, os: windows-latest, files: "*win32-x64*" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - name: Allow user namespaces, which the test on an old glibc needs
        if: matrix.system == 'linux-x64'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make dist
      - run: make test-dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist/${{ matrix.files }}
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 330 # The job waits twice for a maintainer's approval and npm's scan.
    environment: release
    permissions:
      contents: write # for the release's page
      id-token: write # for trusted publishing
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install an npm that can stage packages
        run: npm install --global 'npm@^11.15'
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: pipx install uv
      - run: python3 -u -m release.publish
        env:
          GH_TOKEN: ${{ github.token }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }} # Only the first release needs it.
