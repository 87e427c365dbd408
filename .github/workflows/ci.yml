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

  # Off Linux, the package's only test target is `PortableTests`.
  apple:
    runs-on: macos-26
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: swift run stillwater doctor
      - run: swift test
      - name: Test in an iOS simulator
        run: |
          device=$(xcrun simctl list devices available --json |
            jq -r '[.devices[][] | select(.name | startswith("iPhone"))][-1].udid')
          xcodebuild test -scheme Stillwater-Package -only-testing:PortableTests -destination "id=$device"
