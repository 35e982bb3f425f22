include_guard(GLOBAL)

# kernelcheck_add_test(<name> SOURCES <file>... [LIBRARIES <target>...]
#                      [PROPERTIES <property> <value>...])
#
# Makes the executable <name> and registers each of its tests with CTest, labelled with its backend
# and given the PROPERTIES.
function(kernelcheck_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROPERTIES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write kernelcheck_add_test(${name} SOURCES <file>... "
                        "[LIBRARIES <target>...] [PROPERTIES <property> <value>...])")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} kernelcheck::main)

  set(script "${CMAKE_CURRENT_BINARY_DIR}/${name}_tests")
  file(GENERATE OUTPUT "${script}-$<CONFIG>.cmake" CONTENT
"include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DiscoverTests.cmake]==])
kernelcheck_discover_tests(${name} [==[$<TARGET_FILE:${name}>]==] [==[${arg_PROPERTIES}]==])
")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    file(WRITE "${script}.cmake" "include(\"${script}-\${CTEST_CONFIGURATION_TYPE}.cmake\")\n")
  else()
    file(GENERATE OUTPUT "${script}.cmake" CONTENT "include([==[${script}-$<CONFIG>.cmake]==])\n")
  endif()
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}.cmake")

  # Without enable_testing() in every folder above a test, CTest finds nothing and succeeds.
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  while(folder)
    cmake_language(DEFER DIRECTORY "${folder}" CALL enable_testing)
    get_property(folder DIRECTORY "${folder}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()
