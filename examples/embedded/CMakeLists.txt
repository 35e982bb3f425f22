cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

find_package(kernelcheck REQUIRED)
kernelcheck_add_test(shift_test SOURCES shift_test.cpp
                     KERNELS kernels/shift.cl
                             "kernels/shift.cl -DSTEP=2"
                             kernels/shift.comp)
