name: CI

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
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.14"]
        include:
          - os: ubuntu-latest
            python: "3.11"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install make
        if: runner.os == 'Windows'
        run: choco install make --no-progress
      - name: Install the real generators, servers and clients that some tests use
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes apache2-bin hugo nginx rsync
          GOBIN="$RUNNER_TEMP/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          make .venv/has-clients
      - run: make lint
      - run: make test
      - run: make test-long

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - id: sitemap
        uses: ./
        with:
          root: sample_site
          base-url: https://seeds.example
          lastmod: content
      - name: The action reports what it wrote
        env:
          URLS: ${{ steps.sitemap.outputs.urls }}
          CHANGED: ${{ steps.sitemap.outputs.changed }}
        run: |
          test "$URLS" -eq "$(grep -c '<url>' sample_site/sitemap.xml)"
          test "$CHANGED" = true
