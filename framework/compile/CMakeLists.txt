target_sources(kernelcheck_framework PRIVATE files.cpp opencl_source.cpp opencl_types.cpp
               source_text.cpp)
