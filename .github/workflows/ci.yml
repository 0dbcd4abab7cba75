name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    # .ci/run installs Debian's packages, Chromium among them, which Ubuntu has only as a snap.
    container:
      image: node:26-bookworm
      # Some tests make namespaces, for a network with only loopback or a private /etc.
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: brew install asciinema bash fish fzf htop nano newt nginx tmux
      - run: npm ci
      # Without CI, a test that needs a program that only Linux has is skipped by name.
      - run: env -u CI npm test
