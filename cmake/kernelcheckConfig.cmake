if(CMAKE_VERSION VERSION_LESS 3.25)
  set(kernelcheck_FOUND FALSE)
  set(kernelcheck_NOT_FOUND_MESSAGE "kernelcheck needs CMake 3.25 or later")
  return()
endif()
cmake_policy(VERSION 3.25)

# The libraries are static, so a test links everything that they use.
include("${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kernelcheckTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddTest.cmake")
