set(sources calls_test.cpp control_flow_test.cpp definedness_test.cpp
    faults_test.cpp index_arithmetic_test.cpp matrices_test.cpp mbarrier_test.cpp races_test.cpp
    both_ways.cpp random_accesses.cpp screen_random_test.cpp screen_test.cpp virtual_gpu.cpp warp_test.cpp)
if(KC_NVCC)
  list(APPEND sources cuda_libraries_test.cpp cuda_test.cpp)
endif()
kc_add_selftest(cpu_test SOURCES ${sources} LIBRARIES kernelcheck::backends fmt::fmt hwy::hwy)
