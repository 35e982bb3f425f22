kc_add_selftest(matchers_test
                SOURCES all_close_test.cpp error_matchers_test.cpp golden_test.cpp
                        has_finding_test.cpp messages_test.cpp outputs_test.cpp screen_test.cpp
                        tolerance_test.cpp
                LIBRARIES kernelcheck::matchers)
