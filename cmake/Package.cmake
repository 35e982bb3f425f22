# `cpack` in the build folder makes a package for Debian 12.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kernelcheck project")
set(CPACK_PACKAGE_DESCRIPTION "One GoogleTest test runs a kernel on a checked virtual GPU, and on
OpenCL, CUDA and Vulkan. This package has the libraries, their headers and
CMake files, the kernelcheck command and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# The libraries are static, so building a test takes what Dependencies.cmake finds.
set(depends "cmake (>= 3.25)" "g++ (>= 4:12)" make clang-19 libclc-19 libeigen3-dev libfmt-dev
    libhwy-dev librapidcheck-dev)
foreach(library gtest gmock)
  list(APPEND depends "lib${library}-dev (>= ${GTest_VERSION})"
       "lib${library}-dev (<< ${GTest_VERSION}.0)")
endforeach()
set(recommends "")
if(kernelcheck_HAS_OPENCL)
  list(APPEND depends ocl-icd-opencl-dev)
  list(APPEND recommends "pocl-opencl-icd | opencl-icd")
endif()
if(kernelcheck_HAS_VULKAN)
  list(APPEND depends libspirv-cross-c-shared-dev spirv-tools)
  list(APPEND recommends glslc libvulkan1 "mesa-vulkan-drivers | vulkan-icd")
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

include(CPack)
