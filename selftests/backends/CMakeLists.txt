add_library(stand_in_cuda SHARED stand_in/driver.cpp)
kc_own_target(stand_in_cuda)

kc_add_selftest(backends_test SOURCES cuda_test.cpp execute_test.cpp guards_test.cpp opencl_test.cpp
                LIBRARIES kernelcheck::backends stand_in_cuda)
target_compile_definitions(backends_test PRIVATE STAND_IN_CUDA="$<TARGET_FILE:stand_in_cuda>")

kernelcheck_add_test(every_backend_test SOURCES every_backend_test.cpp images_test.cpp
                     PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(every_backend_test)
target_compile_options(every_backend_test PRIVATE -O0)

if(KC_NVCC)
  target_compile_definitions(every_backend_test PRIVATE WITH_CUDA)
  target_sources(every_backend_test PRIVATE variables_test.cpp)
  if(KC_PTXAS)
    set_source_files_properties(cuda_test.cpp PROPERTIES COMPILE_DEFINITIONS PTXAS="${KC_PTXAS}")
  endif()
  if(KC_CUDA_INCLUDE)
    target_sources(backends_test PRIVATE cuda_header_check.cpp)
    target_include_directories(backends_test SYSTEM PRIVATE ${KC_CUDA_INCLUDE})
  endif()
endif()
