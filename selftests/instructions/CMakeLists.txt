# The tables are slow to optimise, and little of the time is spent in them.
set(tables
    families.cpp table.cpp forms/approximations.cpp forms/bits.cpp forms/collectives.cpp
    forms/comparisons.cpp forms/conversions.cpp forms/examples.cpp forms/floats.cpp
    forms/integers.cpp forms/memory.cpp forms/mma.cpp forms/wmma.cpp)
add_library(instruction_forms STATIC ${tables} batch.cpp exact.cpp expected.cpp form.cpp
            forms/matrix_product.cpp recording.cpp samples.cpp trial.cpp types.cpp)
kc_own_target(instruction_forms)
target_compile_options(instruction_forms PRIVATE -O1)
set_source_files_properties(${tables} PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(instruction_forms PUBLIC kernelcheck::backends fmt::fmt Boost::headers)
target_include_directories(instruction_forms SYSTEM PRIVATE ${KC_XXHASH_INCLUDE_DIR})

kernelcheck_add_test(instructions_test SOURCES instructions_test.cpp ../cpu/virtual_gpu.cpp
                     LIBRARIES instruction_forms hwy::hwy
                     PROPERTIES ENVIRONMENT ${kc_test_environment})
kc_own_target(instructions_test)
target_compile_options(instructions_test PRIVATE -O0)

kc_add_selftest(instruction_forms_test SOURCES recording_test.cpp table_test.cpp
                LIBRARIES instruction_forms)
set_source_files_properties(recording_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")
if(KC_NVCC AND KC_PTXAS)
  set_source_files_properties(table_test.cpp PROPERTIES COMPILE_DEFINITIONS PTXAS="${KC_PTXAS}")
endif()
