# What the libraries link. The installed package reads this file too.
find_package(Threads REQUIRED)
find_package(GTest 1.12 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
