# What a test links. The libraries are static, so the installed package reads this file too.

# A project that has made the target itself keeps its own.
macro(kernelcheck_find target)
  if(NOT TARGET ${target})
    find_package(${ARGN} REQUIRED)
  endif()
endmacro()

kernelcheck_find(Threads::Threads Threads)
kernelcheck_find(rapidcheck rapidcheck CONFIG)
kernelcheck_find(Eigen3::Eigen Eigen3 3.4 CONFIG)
kernelcheck_find(fmt::fmt fmt 9 CONFIG)
kernelcheck_find(hwy::hwy hwy 1.0 CONFIG)
if(kernelcheck_HAS_OPENCL)
  kernelcheck_find(OpenCL::OpenCL OpenCL)
endif()
if(kernelcheck_HAS_VULKAN)
  kernelcheck_find(spirv-cross-core spirv_cross_core CONFIG)
  kernelcheck_find(SPIRV-Tools-static SPIRV-Tools CONFIG)
endif()
