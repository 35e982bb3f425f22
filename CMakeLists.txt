cmake_minimum_required(VERSION 3.25)
project(kernelcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A test framework for GPU kernels that needs no GPU")

option(KC_BUILD_TESTS "Build kernelcheck's own tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(KC_INSTALL "Add kernelcheck's install rules" ${PROJECT_IS_TOP_LEVEL})
option(KC_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(KC_WITH_CUDA "Include the CUDA tests and examples, if nvcc is found" ON)
option(KC_FUZZ "Link the libFuzzer targets, which takes Clang; ci/fuzz sets this" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/AddTest.cmake)

add_subdirectory(framework)
add_subdirectory(backends)
add_subdirectory(matchers)
add_subdirectory(fixtures)
add_subdirectory(cli)

if(KC_INSTALL)
  include(cmake/Install.cmake)
endif()

if(KC_BUILD_TESTS)
  # Only our own CUDA tests and examples need it; the library looks for nvcc at run time.
  if(KC_WITH_CUDA)
    find_program(KC_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  else()
    set(KC_NVCC "")
  endif()
  if(NOT KC_NVCC)
    message(NOTICE "kernelcheck: building without the CUDA Toolkit, so the CUDA tests and examples "
                   "are left out. The OpenCL C ones still run.")
  endif()

  enable_testing()
  set(kc_test_environment KC_CACHE=${PROJECT_BINARY_DIR}/kernel-cache)
  add_subdirectory(selftests)
  add_subdirectory(examples)
endif()
