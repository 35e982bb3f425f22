kc_add_selftest(matchers_test SOURCES all_close_test.cpp has_finding_test.cpp
                LIBRARIES kernelcheck::matchers)
