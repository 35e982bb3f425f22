#!/usr/bin/env bash
# FetchContent from a Git URL, with no optional backend, into a project whose own settings would do
# the most harm.
# shellcheck source=selftests/package/common.sh
source "$(dirname "$0")/common.sh"

# The working tree, so that changes are tested before they are committed.
git init --quiet --initial-branch=main "$work/upstream"
in_upstream=(git -C "$source" --git-dir="$work/upstream/.git" --work-tree="$source")
"${in_upstream[@]}" add --all
"${in_upstream[@]}" -c user.name=test -c user.email= commit --quiet --message='Add everything'

cat >>fetch_content/CMakeLists.txt <<'END'
FetchContent_Declare(googletest SOURCE_DIR /usr/src/googletest)
FetchContent_MakeAvailable(googletest)
add_executable(bystander ../quickstart/scale.cpp)
set_target_properties(bystander PROPERTIES EXCLUDE_FROM_ALL ON)
END
passes cmake -S fetch_content -B build -G Ninja -DKERNELCHECK_URL="file://$work/upstream" \
  -DKC_WITH_OPENCL=OFF -DKC_WITH_VULKAN=OFF -DKC_WITH_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS='-ffast-math -DHWY_COMPILE_ONLY_STATIC' -DCMAKE_CXX_FLAGS_DEBUG=-O0

# flags_of TARGET FILE
flags_of() { ninja -C build -t commands "$1" | grep -F -- "$2" | grep -F -- ' -c '; }
passes flags_of kernelcheck_backends instructions/floats.cpp
said ' -O0 .*-fno-fast-math .*-O3 '
passes flags_of bystander scale.cpp
said 'c\+\+ +-ffast-math -DHWY_COMPILE_ONLY_STATIC -O0 -MD '
passes flags_of scale_test scale.cpp
fails grep -E -- ' -(O3|w|W[a-z]+|fno-fast-math|ffp-contract=off|DNDEBUG) ' <<<"$(<"$work/log")"

passes ninja -C build -t commands
fails grep -E 'kernelcheck-src/(selftests|examples)|/usr/lib/[^ ]*lib(gtest|gmock|OpenCL|SPIRV|spirv)' <<<"$(<"$work/log")"

passes cmake --build build --parallel "$(nproc)"
passes ctest --test-dir build
said ' 0 tests failed out of 4$'
said '^cpu +1 +0 +0 '
said '^  opencl, 1 test: .*KC_WITH_OPENCL'
KC_REQUIRE=vulkan fails ctest --test-dir build --output-on-failure
said 'KC_REQUIRE names vulkan, which is absent: this kernelcheck was built without it'
