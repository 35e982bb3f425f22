# ci/test-packages builds these outside the tree. This only gives clang-tidy their flags.
add_library(package_flags OBJECT EXCLUDE_FROM_ALL ../../examples/embedded/shift_test.cpp)
target_link_libraries(package_flags PRIVATE kernelcheck::main)
