# The language level, warnings and private include root of every target of ours.
function(kc_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${kernelcheck_SOURCE_DIR})
  # A verdict must depend neither on the project's options nor on the processor's fused operations.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off)
  if(PROJECT_IS_TOP_LEVEL OR KC_BUILD_TESTS)
    # Options are aggregates, of which callers name only the fields that they change. Clang reports
    # a deprecation inside the stable_sort of GCC 12's library.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                           -Wno-missing-field-initializers
                           $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
                           $<$<BOOL:${KC_WARNINGS_AS_ERRORS}>:-Werror>)
  else()
    target_compile_options(${target} PRIVATE -w)
  endif()
  cmake_language(EVAL CODE "cmake_language(DEFER CALL kc_compile_by_folder ${target})")
endfunction()

# Most of a file's compile time goes to the templates that its neighbours use too.
function(kc_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KC_UNITY_BUILD})
  get_target_property(is_one_unit ${target} KC_IS_ONE_UNIT)
  if(is_one_unit)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP ${group})
    # Optimising instrumented code doubles its compile time, and these folders run little.
    if(kc_instrument AND group MATCHES "^(case|compile|cuda|fixtures|matchers|opencl|report|runs|shader|trace|vulkan|worker)$")
      set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
                   PROPERTY COMPILE_OPTIONS -O0)
    endif()
  endforeach()
endfunction()

# For the code that runs and judges kernels. It is far too slow unoptimised, so inside another
# project it ignores the build type.
function(kc_engine_target target)
  kc_own_target(${target})
  target_compile_options(${target} PRIVATE ${kc_instrument})
  if(NOT PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -O3 $<$<CONFIG:Debug,RelWithDebInfo>:-g1>)
    target_compile_definitions(${target} PRIVATE NDEBUG)
  endif()
endfunction()

# kernelcheck::<name>, whose public headers are in the calling folder's include/.
function(kc_add_library name)
  add_library(kernelcheck_${name} STATIC ${ARGN})
  add_library(kernelcheck::${name} ALIAS kernelcheck_${name})
  kc_engine_target(kernelcheck_${name})
  set_target_properties(kernelcheck_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(kernelcheck_${name} PROPERTIES SYSTEM ON)
  endif()
  target_include_directories(kernelcheck_${name} PUBLIC
                             $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# For the sources that Highway compiles once for each SIMD target. Without these options, per-lane
# loops do not vectorise. Processors older than AVX2 share the portable target, and Arm uses NEON,
# since a warp needs vectors of a known length.
function(kc_simd_sources target)
  set_source_files_properties(
    ${ARGN} TARGET_DIRECTORY ${target} PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math"
    COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3+HWY_SSE4+HWY_SVE+HWY_SVE2+HWY_SVE_256+HWY_SVE2_128)")
endfunction()
