name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          # The oldest version that orcr supports.
          node-version: 20
      # .ci/run installs Temporal's server, actionlint and the other versions of Node with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Claude's and Codex's sandboxes use bubblewrap, to which Ubuntu 24.04 denies user namespaces by default.
      - name: Allow unprivileged user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # The other tests need /proc and bubblewrap. This job also meets a real herdr.
  macos:
    runs-on: macos-15
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
      - run: brew install tmux herdr
      - run: npm ci --no-audit --no-fund
      - run: npm run test:core
      - run: dist/orcr.cjs status --check --self-test
