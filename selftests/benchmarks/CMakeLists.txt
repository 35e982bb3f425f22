add_library(benchmark_workloads STATIC child.cpp held_aside.cpp measure.cpp peak_memory.cpp
            scaling_cases.cpp workloads.cpp)
kc_own_target(benchmark_workloads)
target_compile_definitions(benchmark_workloads
                           PUBLIC EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
                           PRIVATE KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
                                   KC_TEST_CUDA=$<BOOL:${KC_NVCC}>)
target_link_libraries(benchmark_workloads PUBLIC kernelcheck::backends fmt::fmt)

add_executable(compare_speed compare_speed.cpp compare_tables.cpp contenders.cpp)
kc_own_target(compare_speed)
target_link_libraries(compare_speed PRIVATE benchmark_workloads CLI11::CLI11 hwy::hwy)
# Nothing that is timed is in these, and CLI11 is slow to optimise.
target_compile_options(compare_speed PRIVATE -O0)

add_executable(scaling_speed scaling_speed.cpp)
kc_own_target(scaling_speed)
target_link_libraries(scaling_speed PRIVATE benchmark_workloads)

# Only that they work: no test judges a time.
add_test(NAME Benchmark.RunsEveryContender COMMAND compare_speed --smoke --kernels saxpy,reduce)
add_test(NAME Benchmark.RunsEveryKernel COMMAND compare_speed --smoke --only one-core,full-checks)
add_test(NAME Benchmark.RunsEveryHeldAsideKernel
         COMMAND compare_speed --smoke --only one-core --held-aside)
add_test(NAME Benchmark.RunsEveryScalingCase COMMAND scaling_speed --smoke)
set_tests_properties(Benchmark.RunsEveryContender Benchmark.RunsEveryKernel
                     Benchmark.RunsEveryHeldAsideKernel Benchmark.RunsEveryScalingCase
                     PROPERTIES ENVIRONMENT ${kc_test_environment})

add_executable(matcher_speed matcher_speed.cpp)
kc_own_target(matcher_speed)
target_link_libraries(matcher_speed PRIVATE kernelcheck::matchers fmt::fmt hwy::hwy)
add_test(NAME Benchmark.RunsEveryMatcher COMMAND matcher_speed --smoke)

add_executable(generator_speed generator_speed.cpp)
kc_own_target(generator_speed)
target_link_libraries(generator_speed PRIVATE kernelcheck::fixtures fmt::fmt hwy::hwy)
add_test(NAME Benchmark.RunsEveryGenerator COMMAND generator_speed --smoke)

add_executable(distribution_speed distribution_speed.cpp)
kc_own_target(distribution_speed)
target_link_libraries(distribution_speed PRIVATE kernelcheck::framework fmt::fmt hwy::hwy)
add_test(NAME Benchmark.RunsBesideSciPy COMMAND distribution_speed --smoke)
set_tests_properties(Benchmark.RunsBesideSciPy PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")

add_executable(property_speed property_speed.cpp)
kc_own_target(property_speed)
target_compile_definitions(property_speed PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(property_speed PRIVATE kernelcheck::fixtures fmt::fmt hwy::hwy OpenCL::OpenCL)
add_test(NAME Benchmark.RunsAProperty COMMAND property_speed --smoke)
set_tests_properties(Benchmark.RunsAProperty PROPERTIES ENVIRONMENT ${kc_test_environment})

add_executable(new_kernel_speed new_kernel_speed.cpp)
kc_own_target(new_kernel_speed)
target_link_libraries(new_kernel_speed PRIVATE benchmark_workloads OpenCL::OpenCL)
add_test(NAME Benchmark.RunsANewKernel COMMAND new_kernel_speed --smoke)

add_executable(build_speed build_speed.cpp)
kc_own_target(build_speed)
target_link_libraries(build_speed PRIVATE kernelcheck::fixtures fmt::fmt)
set(folders "$<TARGET_PROPERTY:build_speed,INCLUDE_DIRECTORIES>")
file(GENERATE OUTPUT include_flags CONTENT "\"-I$<JOIN:${folders},\" \"-I>\"\n")
target_compile_definitions(build_speed PRIVATE COMPILER="${CMAKE_CXX_COMPILER}"
                           INCLUDE_FLAGS_FILE="${CMAKE_CURRENT_BINARY_DIR}/include_flags")
add_test(NAME Benchmark.CompilesATest COMMAND build_speed --smoke)

add_executable(worker_speed worker_speed.cpp)
kc_own_target(worker_speed)
target_link_libraries(worker_speed PRIVATE kernelcheck::backends fmt::fmt)
add_test(NAME Benchmark.RunsAWorker COMMAND worker_speed --smoke)
set_tests_properties(Benchmark.RunsAWorker PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")

add_executable(analysis_speed analysis_speed.cpp)
kc_own_target(analysis_speed)
target_link_libraries(analysis_speed PRIVATE benchmark_workloads)
add_test(NAME Benchmark.RunsAnAnalysis COMMAND analysis_speed --smoke)
set_tests_properties(Benchmark.RunsAnAnalysis PROPERTIES ENVIRONMENT ${kc_test_environment})

add_executable(trace_speed trace_speed.cpp)
kc_own_target(trace_speed)
target_compile_definitions(trace_speed PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(trace_speed PRIVATE kernelcheck::backends fmt::fmt)
add_test(NAME Benchmark.RunsATrace COMMAND trace_speed --smoke)
set_tests_properties(Benchmark.RunsATrace PROPERTIES ENVIRONMENT ${kc_test_environment})
