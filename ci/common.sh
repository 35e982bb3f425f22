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

# python_tools REQUIREMENT... installs them in the virtual environment $build-python.
python_tools() {
  [[ -x $build-python/bin/pip ]] || python3 -m venv "$build-python"
  "$build-python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# run_tests FOLDER [CTEST_OPTION...]. The set-up installed PoCL and lavapipe, so their absence is a fault.
run_tests() {
  [[ -n ${KC_BACKENDS:-} ]] || export KC_REQUIRE=${KC_REQUIRE-cpu,opencl,vulkan}
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
