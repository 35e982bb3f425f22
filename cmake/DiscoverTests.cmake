# Read by CTest each time it starts, so the list of tests is never stale.
#
# CMake's gtest_discover_tests takes any output that contains "[  SKIPPED ]" for a skip, even that of
# a failed test. Here only the exit status decides.
cmake_policy(VERSION 3.25)

set(kernelcheck_shards "$ENV{GTEST_TOTAL_SHARDS}")
set(kernelcheck_shard "$ENV{GTEST_SHARD_INDEX}")
if("${kernelcheck_shards}${kernelcheck_shard}" STREQUAL "")
  set(kernelcheck_shards 1)
  set(kernelcheck_shard 0)
elseif(NOT "${kernelcheck_shard}/${kernelcheck_shards}" MATCHES "^[0-9]+/[0-9]+$"
       OR NOT kernelcheck_shard LESS kernelcheck_shards)
  message(FATAL_ERROR "GTEST_SHARD_INDEX is '${kernelcheck_shard}' and GTEST_TOTAL_SHARDS is "
                      "'${kernelcheck_shards}', but the index must be from 0 to the total less one")
endif()

# Deals each backend's tests out in turn. GoogleTest deals out all tests in turn, which with two or
# four shards would give one of them every test on cpu.
function(_kernelcheck_next_shard backend result)
  get_property(last GLOBAL PROPERTY kernelcheck_last_shard_${backend})
  if("${last}" STREQUAL "")
    set(last -1)
  endif()
  math(EXPR shard "(${last} + 1) % ${kernelcheck_shards}")
  set_property(GLOBAL PROPERTY kernelcheck_last_shard_${backend} ${shard})
  set(${result} ${shard} PARENT_SCOPE)
endfunction()

# A test that runs the command and fails, whichever backend's label is selected.
function(_kernelcheck_add_failure name)
  foreach(backend "" cpu cuda opencl vulkan)
    set(test "${name}")
    if(backend)
      string(APPEND test "/${backend}")
    endif()
    add_test("${test}" ${ARGN})
    set_tests_properties("${test}" PROPERTIES LABELS "${backend}" FAIL_REGULAR_EXPRESSION ".")
  endforeach()
endfunction()

# Any further argument is the emulator that runs the executable.
function(kernelcheck_discover_tests target executable properties)
  execute_process(COMMAND ${ARGN} "${executable}" --gtest_list_tests --gtest_filter=*
                          --kc_exit_77_if_skipped
                  OUTPUT_VARIABLE listing RESULT_VARIABLE status TIMEOUT 60)
  # Of the comment after a name, keep only the backend. The rest may hold any character.
  string(REGEX REPLACE "  # GetParam\\(\\) = backend ([a-z0-9]+)[^\n]*" " \\1" listing "${listing}")
  string(REGEX REPLACE "  # [^\n]*" "" listing "${listing}")
  string(REGEX REPLACE "[][;\\]" "?" listing "${listing}")
  string(REPLACE "\n" ";" lines "${listing}")

  set(suite "")
  set(found FALSE)
  foreach(line IN LISTS lines)
    if(line MATCHES "^[^ ]+\\.$")
      set(suite "${line}")
    elseif(suite AND line MATCHES "^  ([^ ]+) ?([a-z0-9]*)$")
      set(test "${suite}${CMAKE_MATCH_1}")
      set(backend "${CMAKE_MATCH_2}")
      set(found TRUE)
      _kernelcheck_next_shard("${backend}" shard)
      if(NOT shard EQUAL kernelcheck_shard)
        continue()
      endif()
      add_test("${test}" ${ARGN} "${executable}" "--gtest_filter=${test}" --kc_exit_77_if_skipped)
      if(backend MATCHES "^(cuda|opencl|vulkan)$")
        set_tests_properties("${test}" PROPERTIES RESOURCE_GROUPS "${backend}:1")
      endif()
      set_tests_properties("${test}" PROPERTIES SKIP_RETURN_CODE 77 ${properties})
      if(backend)
        set_tests_properties("${test}" PROPERTIES LABELS "${backend}")
      endif()
      if(test MATCHES "(^|[./])DISABLED_")
        set_tests_properties("${test}" PROPERTIES DISABLED TRUE)
      endif()
    endif()
  endforeach()

  if(NOT found OR NOT status EQUAL 0)
    # An executable that is not built, crashes at start or holds no test says so when it is run whole.
    _kernelcheck_add_failure(${target}_HAS_NO_TEST_LIST ${ARGN} "${executable}" --kc_exit_77_if_skipped)
  elseif(NOT listing MATCHES "listed by kc::run_all_tests")
    _kernelcheck_add_failure(${target}_HAS_ANOTHER_MAIN echo
                             "Return kc::run_all_tests(argc, argv) from main, or skipped tests will pass.")
  endif()
endfunction()
