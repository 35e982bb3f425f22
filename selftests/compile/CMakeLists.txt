set(sources arguments_test.cpp cache_test.cpp opencl_builtins_test.cpp opencl_c_test.cpp
            sources_test.cpp)
if(KC_NVCC)
  list(APPEND sources cuda_test.cpp)
endif()
kc_add_selftest(compile_test SOURCES ${sources} LIBRARIES kernelcheck::framework)
target_compile_definitions(compile_test PRIVATE KC_TEST_CUDA=$<BOOL:${KC_NVCC}>)
