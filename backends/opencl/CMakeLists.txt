target_sources(kernelcheck_backends PRIVATE api.cpp build.cpp device_info.cpp executable.cpp
               images.cpp included_files.cpp memory.cpp missing_extension.cpp named_types.cpp
               opencl_backend.cpp run.cpp session.cpp windows.cpp)
target_link_libraries(kernelcheck_backends PRIVATE OpenCL::OpenCL)
target_include_directories(kernelcheck_backends SYSTEM PRIVATE ${KC_OPENCL_HPP_DIR})
