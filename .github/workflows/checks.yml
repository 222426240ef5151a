name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The oldest that is supported, and the one that is deployed.
        node: [20, 24]
    env:
      FAIL_ON_SKIPPED_TESTS: 1
      NEXT_TELEMETRY_DISABLED: 1
      DOTNET_CLI_TELEMETRY_OPTOUT: 1
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 10.0.x
      - run: npm ci
      - run: npm run bicep
      # The script needs Debian's apt, but what it unpacks runs on any Linux.
      - run: docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/src" debian:12 /src/scripts/fetch-az.sh
      - run: npm run lint
      - run: npm run build
      - run: npm run typecheck
      - run: npm test
      - run: npm run test:engine
      - run: npm run test:chaos
        env:
          CHAOS_SIZE: short
      - run: npm run test:live
      - run: npm run test:package
      - run: npm run test:conformance
        if: matrix.node != 20
