name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Lints, tests, proofs and the install check.
  gate:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: bash .ci/run

  # The example to copy into a repository of your own rules: see docs/ci.md.
  rules:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - name: Install alive-rs
        run: |
          sudo apt-get update && sudo apt-get install -y libz3-dev
          cargo install --locked --path .
      - name: Prove the rules, and annotate those that fail
        run: >
          alive-rs verify rewrites/ --proofs proofs --check
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --format github
