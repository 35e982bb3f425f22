# What a program that uses kernelcheck links. The installed package reads this file too.
find_package(Threads REQUIRED)
find_package(GTest 1.12 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
