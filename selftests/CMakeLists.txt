include(GoogleTest)

# Parsing GoogleTest's headers is most of the cost of a test file.
add_library(selftest_headers OBJECT support/headers.cpp)
kc_own_target(selftest_headers)
target_compile_options(selftest_headers PRIVATE -O0)
target_link_libraries(selftest_headers PRIVATE GTest::gmock)
target_precompile_headers(selftest_headers PRIVATE <gmock/gmock.h> <gtest/gtest.h> <filesystem>
                          <fstream>)

# kc_add_selftest(<name> SOURCES <file>... LIBRARIES <target>...)
function(kc_add_selftest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  kc_own_target(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} REUSE_FROM selftest_headers)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT ${kc_test_environment})
endfunction()

add_library(simd_limit MODULE support/simd_limit.cpp)
kc_own_target(simd_limit)
target_link_libraries(simd_limit PRIVATE hwy::hwy)

if(KC_NVCC)
  file(REAL_PATH ${KC_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH toolkit_bin)
  find_program(KC_PTXAS ptxas HINTS ${toolkit_bin})
  find_path(KC_CUDA_INCLUDE cuda.h HINTS ${toolkit_bin}/../include)
endif()

foreach(folder core ptx compile cpu races analysis instructions builtins matchers statistics
               gen_data case corpus fuzz package)
  add_subdirectory(${folder})
endforeach()

if(NOT (kernelcheck_HAS_OPENCL AND kernelcheck_HAS_VULKAN AND kernelcheck_HAS_CUDA))
  message(NOTICE "kernelcheck: leaving out the selftests that need every backend.")
  return()
endif()
foreach(folder backends vulkan worker runs fixtures property pipelines report cli trace)
  add_subdirectory(${folder})
endforeach()
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_subdirectory(benchmarks)
endif()
