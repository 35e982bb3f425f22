include_guard(GLOBAL)

# kernelcheck_add_test(<name> SOURCES <file>... [KERNELS <kernel>...] [LIBRARIES <target>...]
#                      [PROPERTIES <property> <value>...])
#
# Makes the executable <name> and registers each of its tests with CTest, labelled with its backend
# and given the PROPERTIES. Each of the KERNELS, a file and its options as `kernelcheck embed` takes
# them, is compiled during the build and stored in the executable.
function(kernelcheck_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;LIBRARIES;PROPERTIES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write kernelcheck_add_test(${name} SOURCES <file>... [KERNELS <kernel>...] "
                        "[LIBRARIES <target>...] [PROPERTIES <property> <value>...])")
  endif()
  foreach(source IN LISTS arg_SOURCES)
    if(source MATCHES "\\.(cu|cl|ptx|comp|glsl|hlsl|spv)$")
      message(FATAL_ERROR "${source} is a kernel, which the test compiles when it runs. Leave it "
                          "out of SOURCES, or list it after KERNELS to embed it.")
    endif()
  endforeach()
  add_executable(${name} ${arg_SOURCES})
  # First, so that ours is the main even where a library brings GoogleTest's.
  target_link_libraries(${name} PRIVATE kernelcheck::main ${arg_LIBRARIES})
  foreach(kernel IN LISTS arg_KERNELS)
    _kernelcheck_embed(${name} "${kernel}")
  endforeach()

  set(command "")
  if(NOT DEFINED KC_CTEST_SUMMARY OR KC_CTEST_SUMMARY)
    set(command "set(ENV{KC_CTEST_COMMAND} [==[$<TARGET_FILE:kernelcheck::cli>]==])\n")
    add_dependencies(${name} kernelcheck::cli)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _kernelcheck_add_summary)
  endif()

  set(script "${CMAKE_CURRENT_BINARY_DIR}/${name}_tests")
  file(GENERATE OUTPUT "${script}-$<CONFIG>.cmake" CONTENT
"${command}include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DiscoverTests.cmake]==])
kernelcheck_discover_tests(${name} [==[$<TARGET_FILE:${name}>]==] [==[${arg_PROPERTIES}]==]
                           [==[$<TARGET_PROPERTY:${name},CROSSCOMPILING_EMULATOR>]==])
")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    file(WRITE "${script}.cmake" "if(NOT CTEST_CONFIGURATION_TYPE)
  message(FATAL_ERROR \"Name a configuration, as in: ctest -C Release\")
endif()
include(\"${script}-\${CTEST_CONFIGURATION_TYPE}.cmake\")\n")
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

function(_kernelcheck_embed target kernel)
  cmake_path(ABSOLUTE_PATH kernel OUTPUT_VARIABLE whole)
  if(EXISTS "${whole}") # A path with spaces needs no quotes when it stands alone.
    set(arguments "${whole}")
  else()
    separate_arguments(arguments UNIX_COMMAND "${kernel}")
  endif()
  # The command's own idea of its folder has symbolic links resolved, and the test's has not.
  list(TRANSFORM arguments PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/"
       REGEX "^[^-/].*\\.(cuh?|cl|h|ptx|comp|glsl|hlsl|spv)$")
  list(TRANSFORM arguments REPLACE "^-I([^/].*)" "-I${CMAKE_CURRENT_SOURCE_DIR}/\\1")

  string(REGEX REPLACE "[^-A-Za-z0-9_./=, ]" " " label "${kernel}")
  string(SHA1 id "${kernel}")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels/${id}.cpp")
  add_custom_command(OUTPUT "${output}" DEPFILE "${output}.d" DEPENDS kernelcheck::cli
                     COMMAND kernelcheck::cli embed --output "${output}" --depfile "${output}.d"
                             ${arguments}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                     COMMENT "Embedding ${label}" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# CTestCustom.cmake is the only way to print after the tests. The project may have lines there too.
function(_kernelcheck_add_summary)
  file(WRITE "${CMAKE_BINARY_DIR}/kernelcheck_summary.cmake" "string(RANDOM LENGTH 16 run)
set(ENV{KC_CTEST_RECORDS} \"\${CMAKE_CURRENT_LIST_DIR}/Testing/Temporary/kernelcheck-\${run}\")
list(APPEND CTEST_CUSTOM_POST_TEST
     [==[\"${CMAKE_COMMAND}\" -P \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/PrintSummary.cmake\"]==])
")
  set(custom "${CMAKE_BINARY_DIR}/CTestCustom.cmake")
  if(NOT EXISTS "${custom}" AND EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
    set(custom "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
  endif()
  file(APPEND "${custom}" "")
  file(READ "${custom}" lines)
  if(NOT lines MATCHES "kernelcheck_summary")
    file(APPEND "${custom}" "\ninclude(\"\${CMAKE_CURRENT_LIST_DIR}/kernelcheck_summary.cmake\" OPTIONAL)\n")
  endif()
endfunction()
