#!/usr/bin/env bash
# The installed package, after its prefix has been moved.
# shellcheck source=selftests/package/common.sh
source "$(dirname "$0")/common.sh"

passes cmake --install "$build" --prefix "$work/first"
prefix="$work/moved prefix"
mv "$work/first" "$prefix"
fails grep -rIlF -e "$source/" -e "$build/" -e "$work/first" "$prefix"
PATH=$prefix/bin:$PATH
export CMAKE_PREFIX_PATH=$prefix

passes kernelcheck run quickstart/scale.json
said 'no findings'
passes cmake -S quickstart -B build
passes cmake --build build
passes ctest --test-dir build --no-tests=error
said '^cpu +1 +0 +0 '
said '^  vulkan, 1 test: the kernel has no source in a language that it runs$'
passes ctest --test-dir build -L cpu
said '1/1 Test +#[0-9]+: Scale.MatchesEigen/cpu \.+ +Passed'

passes cmake -S own_backend -B own
passes cmake --build own
passes own/own_backend_test --gtest_filter=Conformance.JoinsParallelStages/host
said '1 test\.'

# Kernels are compiled when the test runs, so a wrong one fails with no rebuild.
sed -i 's/a \* x/a + x/' quickstart/scale.cl quickstart/scale.cu
fails ctest --test-dir build -L cpu --output-on-failure
said '1000 of 1000 elements \(100%\) differ'
said '^cpu +0 +1 +0 '

# The libraries cannot be linked with another GoogleTest than their own.
printf '%s\n' 'add_library(gtest INTERFACE)' 'set_target_properties(gtest PROPERTIES VERSION 1.99.0)' \
  >>quickstart/CMakeLists.txt
fails cmake -S quickstart -B build
said 'was built with GoogleTest'

# Neither a library's main nor the project's own settings for CTest may displace ours, or be lost.
cat >>embedded/CMakeLists.txt <<'END'
file(APPEND ${CMAKE_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE Ignored)\n")
add_test(NAME Ignored COMMAND false)
END
sed -i 's/SOURCES shift_test.cpp/& LIBRARIES GTest::gtest_main/' embedded/CMakeLists.txt
sed -i '1i #if __has_include("tuned.h")\n#include "tuned.h"\n#endif' embedded/kernels/shift.cl
passes cmake -S embedded -B embedded-build -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wpedantic -Werror'
passes cmake --build embedded-build

# alone COMMAND... runs it as on a machine with no sources, compilers or cache.
alone() {
  local status=0
  mv embedded away
  KC_CLANG=/absent KC_GLSLC=/absent KC_NVCC=/absent KC_CACHE=$work/empty \
    KC_REQUIRE=cpu,opencl,vulkan "$@" || status=$?
  mv away embedded
  return "$status"
}
passes alone embedded-build/shift_test
said '^cpu +2 +0 +0 '
said '^opencl +2 +0 +0 '
said '^vulkan +1 +0 +1 '

# Each of two tasks runs its share, and their logs make one report.
for task in 1 2; do
  SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=2 \
    KC_REQUIRE=cpu passes "$source/ci/slurm-array.sh" embedded-build
  said '^cpu +1 +0 +0 '
done
passes kernelcheck summary kernelcheck-7/shard-{0,1}
said '^cpu +2 +0 +0 '
passes kernelcheck report kernelcheck-7/shard-{0,1} -o report.html
said '0 of 8 failed'

# An edited header is noticed at once where the sources are, and elsewhere after the next build.
sed -i 's/STEP 1/STEP 5/' embedded/kernels/step.h
fails embedded-build/shift_test
said '^cpu +1 +1 +0 '
KC_CLANG=/absent KC_REQUIRE=cpu fails embedded-build/shift_test --gtest_filter='*Step/cpu'
said '"kernels/shift.cl -DSTEP=2" has been edited since it was embedded'
passes cmake --build embedded-build
fails alone embedded-build/shift_test
said '^cpu +1 +1 +0 '
said '^vulkan +0 +1 +1 '

echo '#define STEP 1' >embedded/kernels/tuned.h
passes cmake --build embedded-build
passes alone embedded-build/shift_test --gtest_filter='*One/cpu'

sed -i 's/-DSTEP=2/-DSTEP=3/' embedded/CMakeLists.txt
passes cmake --build embedded-build
fails alone embedded-build/shift_test --gtest_filter='*Step/cpu'
said 'add "kernels/shift.cl -DSTEP=2" to KERNELS, which has "kernels/shift.cl", '

echo 'no kernel' >>embedded/kernels/shift.cl
fails cmake --build embedded-build
said 'shift.cl:10'
