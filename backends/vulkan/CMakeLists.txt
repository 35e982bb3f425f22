target_sources(kernelcheck_backends PRIVATE api.cpp context.cpp executable.cpp gpu.cpp memory.cpp
               placement.cpp run.cpp submission.cpp vulkan_backend.cpp)
target_include_directories(kernelcheck_backends SYSTEM PRIVATE ${KC_VULKAN_INCLUDE_DIR})
