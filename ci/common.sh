# shellcheck shell=bash
# Sourced by the scripts beside it: moves to the project's root and installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
ci/install-deps

build=${KC_BUILD_DIR:-build}

# Arguments go to CMake. A folder that is already configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S . -B "$build" -DKC_BUILD_TESTS=ON "$@"
}

build_target() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# The report is tested in Chromium, and the benchmarks beside Oclgrind.
install_selftest_deps() { ci/install-deps chromium oclgrind vulkan-validationlayers; }

# configure_sanitized FLAGS [CMAKE_OPTION...]. One SIMD target is a third of the build, and AVX2 runs
# several times as fast as the portable one.
configure_sanitized() {
  local flags='-O1 -DHWY_COMPILE_ONLY_STATIC'
  if grep -qw avx2 /proc/cpuinfo; then flags+=' -march=haswell -maes'; fi
  ci/install-deps libclang-rt-19-dev lld-19 llvm-19
  configure -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None -DKC_WARNINGS_AS_ERRORS=ON \
    -DCMAKE_CXX_FLAGS="$flags" -DKC_INSTRUMENT="-gline-tables-only $1" --log-level=WARNING \
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS="-fuse-ld=lld-19 -Qunused-arguments" "${@:2}"
}

# shellcheck disable=SC2034 # For the scripts that source this.
address_sanitizers='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'

# fuzz READER INPUT_FOLDER [LIBFUZZER_OPTION...], in a build with KC_FUZZ.
fuzz() {
  local reader=$1 log=$build/$1.log
  mkdir -p "$2"
  if ! ASAN_OPTIONS='' UBSAN_OPTIONS=print_stacktrace=1 "$build/selftests/fuzz/${reader}_fuzzer" "${@:3}" \
    -max_len=4096 -timeout=30 -dict="selftests/fuzz/$reader.dict" -artifact_prefix="$build/$reader-" \
    "$2" "selftests/fuzz/seeds/$reader" 2>"$log"; then
    grep -Ev '^#[0-9]|^ +#[0-9]{2,} ' "$log" | tail -n 80 >&2
    echo "fuzz: the $reader reader failed; the whole log is $log" >&2
    return 1
  fi
  echo "fuzz: $reader $(grep DONE "$log")"
}

# python_tools REQUIREMENT... installs them in the virtual environment $build-python.
python_tools() {
  ci/install-deps python3-venv
  [[ -x $build-python/bin/pip ]] || python3 -m venv "$build-python"
  "$build-python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# run_selftests LAUNCHER NAME... runs whole executables, a few at a time, and shows the output of
# those that fail.
run_selftests() {
  local name
  # shellcheck disable=SC2016 # The inner shell expands them.
  for name in "${@:2}"; do
    find "$build/selftests" -type f -name "$name" -print0 | grep -z . || return 1
  done | xargs -0 -n 1 -P "$(nproc)" bash -c '
    if "$0" "$1" --gtest_brief=1 >"$1.log" 2>&1; then
      echo "${1##*/}: $(grep -F "[  PASSED  ]" "$1.log")"
    else
      grep -vF "Skipped" "$1.log" | tail -n 100 && echo "${1##*/} failed" && exit 1
    fi' "$1"
}

# run_tests FOLDER [CTEST_OPTION...]. The set-up installed PoCL and lavapipe, so their absence is a fault.
run_tests() {
  [[ -n ${KC_BACKENDS:-} ]] || export KC_REQUIRE=${KC_REQUIRE-cpu,opencl,vulkan}
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
