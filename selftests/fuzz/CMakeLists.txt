set(ptx_sources ptx_fuzzer.cpp ptx_mutator.cpp)
set(case_sources case_fuzzer.cpp ../case/describe.cpp)

foreach(reader ptx case)
  if(KC_FUZZ)
    add_executable(${reader}_fuzzer ${${reader}_sources})
    target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    # This only gives clang-tidy their flags.
    add_library(${reader}_fuzzer OBJECT EXCLUDE_FROM_ALL ${${reader}_sources})
  endif()
  kc_own_target(${reader}_fuzzer)
  target_link_libraries(${reader}_fuzzer PRIVATE kernelcheck::backends fmt::fmt)
endforeach()
