kc_add_selftest(ptx_test SOURCES parser_test.cpp LIBRARIES kernelcheck::framework)
