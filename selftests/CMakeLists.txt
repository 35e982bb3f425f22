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

add_subdirectory(core)
add_subdirectory(ptx)
add_subdirectory(compile)
add_subdirectory(cpu)
add_subdirectory(backends)
add_subdirectory(matchers)
add_subdirectory(fixtures)
add_subdirectory(benchmarks)
if(KC_INSTALL)
  add_subdirectory(package)
endif()
