kc_add_library(matchers all_close.cpp)
target_link_libraries(kernelcheck_matchers PUBLIC kernelcheck::framework GTest::gmock)
