# quickstart/ is a project of its own, which selftests/package builds against the installed package.
# This only gives clang-tidy its flags.
add_library(quickstart_flags OBJECT EXCLUDE_FROM_ALL quickstart/scale.cpp)
target_link_libraries(quickstart_flags PRIVATE kernelcheck::main)

kernelcheck_add_test(examples_test
                     SOURCES atomic_sum/atomic_sum_test.cpp
                             three_languages/block_sums_test.cpp
                             saxpy/saxpy_test.cpp matmul/matmul_test.cpp reduce/reduce_test.cpp
                             random/random_test.cpp triton_softmax/softmax_test.cpp
                             transpose/transpose_test.cpp
                             tracing/sum_test.cpp
                     PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(examples_test)
if(KC_NVCC)
  target_compile_definitions(examples_test PRIVATE EXAMPLES_WITH_CUDA)
  target_sources(examples_test PRIVATE block_sort/block_sort_test.cpp
                 flash_attention/attention_test.cpp tensor_core_gemm/gemm_test.cpp)
endif()

add_subdirectory(own_backend)
kc_own_target(own_backend_test)

kernelcheck_add_test(property_examples_test
                     SOURCES softmax/softmax_test.cpp scan/scan_test.cpp
                             layer_norm/layer_norm_test.cpp strided_gemm/gemm_test.cpp
                     PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(property_examples_test)
# Each file has a folder to itself.
set_target_properties(examples_test property_examples_test PROPERTIES KC_IS_ONE_UNIT ON)

# The manual's snippets, which ci/check_docs.py looks for. tutorial/ is a project of its own too.
kernelcheck_add_test(manual_test
                     SOURCES manual/calls_test.cpp manual/data_test.cpp manual/verdicts_test.cpp
                             tutorial/sum_test.cpp
                     PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(manual_test)
target_compile_options(manual_test PRIVATE -O0)
if(KC_NVCC)
  target_compile_definitions(manual_test PRIVATE EXAMPLES_WITH_CUDA)
endif()

# Each tolerance must catch sums that are kept in half precision.
foreach(suite Softmax Scan LayerNorm StridedGemm)
  add_test(NAME ${suite}.CatchesHalfAccumulator
           COMMAND property_examples_test --gtest_filter=${suite}.MatchesDoublePrecision/cpu)
  set_tests_properties(${suite}.CatchesHalfAccumulator PROPERTIES
    LABELS cpu
    ENVIRONMENT "${kc_test_environment};KC_BACKENDS=cpu;KC_REQUIRE=cpu;ACCUMULATOR=half"
    PASS_REGULAR_EXPRESSION "off by .* 1 FAILED TEST")
endforeach()

# This one must fail, so CTest looks for its report.
add_executable(overrun_test overrun/overrun_test.cpp)
kc_own_target(overrun_test)
target_link_libraries(overrun_test PRIVATE kernelcheck::main)
add_test(NAME Overrun.IsReported COMMAND overrun_test --gtest_filter=*/cpu)
set_tests_properties(Overrun.IsReported PROPERTIES
  LABELS cpu
  ENVIRONMENT "${kc_test_environment};KC_BACKENDS=cpu;KC_REQUIRE=cpu"
  PASS_REGULAR_EXPRESSION "overrun_test.cpp:15: Failure.*out-of-bounds.*overrun.cl:5.* 1 FAILED TEST")
