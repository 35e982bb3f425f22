cmake_minimum_required(VERSION 3.25)
project(kernelcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A test framework for GPU kernels that needs no GPU")

option(KC_BUILD_TESTS "Build kernelcheck's own tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(KC_INSTALL "Add kernelcheck's install rules" ${PROJECT_IS_TOP_LEVEL})
option(KC_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(KC_UNITY_BUILD "Compile each folder as one unit, which takes a third of the time" ON)
option(KC_FUZZ "Link the libFuzzer targets, which takes Clang and its sanitizers" OFF)
set(KC_INSTRUMENT "" CACHE STRING "Sanitizer and coverage flags for all but the tests' own code")
set(KC_WITH_OPENCL AUTO CACHE STRING "Build the opencl backend: ON, OFF or AUTO")
set(KC_WITH_VULKAN AUTO CACHE STRING "Build the vulkan backend: ON, OFF or AUTO")
set(KC_WITH_CUDA AUTO CACHE STRING "Build the cuda backend: ON, OFF or AUTO")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/BuildDependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/AddTest.cmake)

separate_arguments(kc_instrument UNIX_COMMAND "${KC_INSTRUMENT}")
add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${kc_instrument}>")

add_subdirectory(framework)
add_subdirectory(backends)
add_subdirectory(matchers)
add_subdirectory(fixtures)
add_subdirectory(cli)

if(KC_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

if(KC_BUILD_TESTS)
  # Only our own CUDA tests and examples need it; the library looks for nvcc at run time.
  if(kernelcheck_HAS_CUDA)
    find_program(KC_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  else()
    set(KC_NVCC "")
  endif()
  if(NOT KC_NVCC)
    message(NOTICE "kernelcheck: building without the CUDA Toolkit, so the CUDA tests and examples "
                   "are left out. The OpenCL C ones still run.")
  endif()

  enable_testing()
  set(KC_CTEST_SUMMARY OFF) # It would count the suites that our tests make fail on purpose.
  set(KC_TEST_CACHE ${PROJECT_BINARY_DIR}/kernel-cache CACHE PATH "KC_CACHE for our own tests")
  set(kc_test_environment KC_CACHE=${KC_TEST_CACHE})
  add_subdirectory(selftests)
  add_subdirectory(examples)
endif()
