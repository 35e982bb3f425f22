kc_add_library(backends arguments.cpp backend_list.cpp execute.cpp launch_limits.cpp)
target_link_libraries(kernelcheck_backends PUBLIC kernelcheck::framework PRIVATE fmt::fmt)

add_subdirectory(cpu)
