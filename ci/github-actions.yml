# Runs a project's kernel tests in four shards, with no GPU, and merges their reports. Copy it to
# .github/workflows/. It takes kernelcheck for a submodule, added with add_subdirectory. See docs/ci.md.
name: Kernel tests

on:
  push:
  pull_request:
  schedule:
    - cron: "0 3 * * *"

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  KERNELCHECK: third_party/kernelcheck
  SHARDS: 4

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install Git, for the submodule
        run: apt-get update && apt-get install --yes git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Build
        run: |
          "$KERNELCHECK/ci/install-deps"
          cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
          cmake --build build
          tar --create --gzip --file /tmp/project.tar.gz --exclude=.git --exclude='*.[oa]' .
      - uses: actions/upload-artifact@v4
        with:
          name: project
          path: /tmp/project.tar.gz
          retention-days: 1

  test:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      KC_REQUIRE: cpu,opencl,vulkan
      # At night, each property is fuzzed for a minute.
      KC_FUZZ_SECONDS: ${{ github.event_name == 'schedule' && '60' || '' }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: project
      - name: Test
        run: |
          tar --extract --file project.tar.gz
          "$KERNELCHECK/ci/install-deps"
          mkdir results
          export GTEST_TOTAL_SHARDS=$SHARDS GTEST_SHARD_INDEX=${{ matrix.shard }}
          export KC_LOGS=$PWD/results/logs KC_ARTIFACTS=$PWD/results/artifacts
          # A shard of a small suite may have no test. The report fails if none has.
          status=0
          ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=ignore \
            --output-junit "$PWD/results/junit.xml" || status=$?
          echo "$status" >results/exit-status
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: results

  report:
    needs: [build, test]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
      - name: Merge
        run: |
          tar --extract --file project/project.tar.gz
          "$KERNELCHECK/ci/install-deps"
          PATH=$PWD/build/$KERNELCHECK:$PATH
          # Each shard is named, so that one which left no logs is an error.
          mapfile -t shards < <(seq --format='shard-%g' 0 $((SHARDS - 1)))
          kernelcheck report "${shards[@]}" --output report.html || true
          kernelcheck summary "${shards[@]}" | sed 's/^/    /' | tee "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
