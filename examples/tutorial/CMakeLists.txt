cmake_minimum_required(VERSION 3.25)
project(tutorial LANGUAGES CXX)

find_package(kernelcheck REQUIRED)
kernelcheck_add_test(sum_test SOURCES sum_test.cpp)
