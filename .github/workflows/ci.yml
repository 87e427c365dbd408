name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: swift:6.3
    timeout-minutes: 40
    steps:
      - run: apt-get update && apt-get install --yes python3-pip
      - uses: actions/checkout@v4
      - run: .ci/run

  # This repository's own tests are for Linux, so this builds what a user would link.
  macos:
    runs-on: macos-26
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: swift build --target StillwaterDispatch
      - run: swift build --target StillwaterHTTP
