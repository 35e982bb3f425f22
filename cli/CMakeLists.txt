add_executable(kernelcheck_cli analyze.cpp backends.cpp compare.cpp embed.cpp inspect.cpp main.cpp
               printer.cpp report.cpp results.cpp run.cpp source_request.cpp summary.cpp trace.cpp
               validate.cpp)
add_executable(kernelcheck::cli ALIAS kernelcheck_cli)
kc_own_target(kernelcheck_cli)
set_target_properties(kernelcheck_cli PROPERTIES OUTPUT_NAME kernelcheck EXPORT_NAME cli
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(kernelcheck_cli PRIVATE kernelcheck::backends CLI11::CLI11 fmt::fmt
                      nlohmann_json::nlohmann_json)
# Nothing here is hot, and optimising CLI11 and JSON's templates would triple the build's time.
target_compile_options(kernelcheck_cli PRIVATE -O0 ${kc_instrument})
target_compile_definitions(kernelcheck_cli PRIVATE KC_VERSION="${PROJECT_VERSION}"
                           KC_HAS_VULKAN=$<BOOL:${kernelcheck_HAS_VULKAN}>)
