# Optimised, unlike the tests: the checker compares all pairs of accesses.
add_library(race_sketches STATIC edit.cpp events.cpp features.cpp generate.cpp naive_checker.cpp
            sketch.cpp to_ptx.cpp)
kc_own_target(race_sketches)
target_compile_options(race_sketches PRIVATE -O2)
target_link_libraries(race_sketches PRIVATE Boost::headers fmt::fmt)

kc_add_selftest(races_test SOURCES agreement_test.cpp naive_checker_test.cpp
                LIBRARIES kernelcheck::backends race_sketches fmt::fmt)
