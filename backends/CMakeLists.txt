kc_add_library(backends)
target_link_libraries(kernelcheck_backends PUBLIC kernelcheck::framework PRIVATE fmt::fmt)

add_subdirectory(cpu)
