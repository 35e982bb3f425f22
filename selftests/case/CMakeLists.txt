kc_add_selftest(case_test SOURCES describe.cpp npy_test.cpp read_test.cpp refusals_test.cpp
                round_trip_test.cpp LIBRARIES kernelcheck::framework fmt::fmt)
