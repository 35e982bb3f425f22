cmake_minimum_required(VERSION 3.25)
project(kernelcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A test framework for GPU kernels that needs no GPU")

option(KC_BUILD_TESTS "Build kernelcheck's own tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(KC_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(KC_WITH_CUDA "Include the CUDA tests and examples, if nvcc is found" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(framework)
add_subdirectory(backends)
add_subdirectory(matchers)

if(KC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(selftests)
endif()
