cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(kernelcheck SOURCE_DIR ${KERNELCHECK_SOURCE})
FetchContent_MakeAvailable(kernelcheck)

kernelcheck_add_test(scale_test SOURCES scale.cpp)
