cmake_minimum_required(VERSION 3.25)
project(fetch_content LANGUAGES CXX)

set(KERNELCHECK_URL "" CACHE STRING "The Git repository of kernelcheck")

include(FetchContent)
FetchContent_Declare(kernelcheck GIT_REPOSITORY "${KERNELCHECK_URL}" GIT_TAG main)
FetchContent_MakeAvailable(kernelcheck)

kernelcheck_add_test(scale_test SOURCES ../quickstart/scale.cpp)
