kc_add_library(matchers all_close.cpp has_finding.cpp)
target_link_libraries(kernelcheck_matchers PUBLIC kernelcheck::framework GTest::gmock)
