kc_add_selftest(cli_test SOURCES command_test.cpp
                LIBRARIES kernelcheck::framework nlohmann_json::nlohmann_json)
add_dependencies(cli_test kernelcheck_cli)
target_compile_definitions(cli_test PRIVATE KC_TEST_CUDA=$<BOOL:${KC_NVCC}>)
set_property(SOURCE command_test.cpp PROPERTY COMPILE_DEFINITIONS
             KC_COMMAND="$<TARGET_FILE:kernelcheck_cli>")
