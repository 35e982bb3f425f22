kc_add_selftest(core_test SOURCES allowed_finding_test.cpp call_test.cpp kernel_test.cpp
                numbers_test.cpp padding_test.cpp parallel_test.cpp spare_blocks_test.cpp
                storage_test.cpp tensor_test.cpp
                LIBRARIES kernelcheck::framework)

# Each mistake must stop the compiler with its remedy.
function(kc_add_misuse_test mistake remedy)
  add_test(NAME Misuse.${mistake}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${mistake}
                   -I${PROJECT_SOURCE_DIR}/framework/include ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(Misuse.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "assert.*${remedy}")
endfunction()

kc_add_misuse_test(HOST_POINTER "cannot use a host pointer")
kc_add_misuse_test(HOST_SPAN "cannot use host memory")
kc_add_misuse_test(BARE_TENSOR "say how the kernel uses the tensor")
kc_add_misuse_test(CONST_OUTPUT "declare the tensor without const")
