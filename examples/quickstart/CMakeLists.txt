cmake_minimum_required(VERSION 3.25)
project(quickstart LANGUAGES CXX)

find_package(kernelcheck REQUIRED)
kernelcheck_add_test(scale_test SOURCES scale.cpp)
