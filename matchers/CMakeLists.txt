kc_add_library(matchers agree.cpp all_close.cpp distributions.cpp error_matchers.cpp golden.cpp
               has_finding.cpp memory_matchers.cpp outputs.cpp values_matcher.cpp)
target_link_libraries(kernelcheck_matchers PUBLIC kernelcheck::framework GTest::gmock
                      PRIVATE fmt::fmt)
