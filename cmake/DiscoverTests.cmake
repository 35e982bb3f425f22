# Read by CTest each time it starts, so the list of tests is never stale.
#
# CMake's gtest_discover_tests takes any output that contains "[  SKIPPED ]" for a skip, even that of
# a failed test. Here only the exit status decides.
cmake_policy(VERSION 3.25)

function(kernelcheck_discover_tests target executable properties)
  execute_process(COMMAND "${executable}" --gtest_list_tests --gtest_filter=*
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
      add_test("${test}" "${executable}" "--gtest_filter=${test}" --kc_exit_77_if_skipped)
      set_tests_properties("${test}" PROPERTIES SKIP_RETURN_CODE 77 ${properties})
      if(backend)
        set_tests_properties("${test}" PROPERTIES LABELS "${backend}")
      endif()
      if(test MATCHES "(^|[./])DISABLED_")
        set_tests_properties("${test}" PROPERTIES DISABLED TRUE)
      endif()
    endif()
  endforeach()

  # An executable that is not built, crashes at start or holds no test fails when it is run whole.
  if(NOT found OR NOT status EQUAL 0)
    add_test("${target}_HAS_NO_TEST_LIST" "${executable}")
  endif()
endfunction()
