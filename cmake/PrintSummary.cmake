# Run by CTest after the last test. CTest gives the verdict, so the command's status is ignored.
cmake_policy(VERSION 3.25)

if(IS_DIRECTORY "$ENV{KC_CTEST_RECORDS}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo)
  execute_process(COMMAND "$ENV{KC_CTEST_COMMAND}" summary "$ENV{KC_CTEST_RECORDS}")
  file(REMOVE_RECURSE "$ENV{KC_CTEST_RECORDS}")
endif()
