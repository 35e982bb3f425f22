target_sources(kernelcheck_backends PRIVATE api.cpp build.cpp executable.cpp images.cpp included_files.cpp
               memory.cpp named_types.cpp opencl_backend.cpp windows.cpp)
target_link_libraries(kernelcheck_backends PRIVATE OpenCL::OpenCL)
