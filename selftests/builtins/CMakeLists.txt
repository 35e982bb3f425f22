kernelcheck_add_test(builtins_test
  SOURCES collective_test.cpp integer_test.cpp math_test.cpp numbers.cpp
          synchronization_test.cpp table.cpp vector_test.cpp
  LIBRARIES fmt::fmt PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(builtins_test)
target_compile_options(builtins_test PRIVATE -O0)
target_precompile_headers(builtins_test PRIVATE <kernelcheck/kernelcheck.h>)
