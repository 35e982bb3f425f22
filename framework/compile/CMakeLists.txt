set(sources
    builtin_bitcode.cpp cache.cpp check_arguments.cpp cuda_front_end.cpp cuda_parameters.cpp
    embedded_kernels.cpp
    entry_points.cpp load_unit.cpp name_regions.cpp opencl_front_end.cpp opencl_ir.cpp
    opencl_printf.cpp opencl_refusals.cpp opencl_source.cpp opencl_types.cpp preprocessor.cpp
    ptx_kernel.cpp ptx_module.cpp source_text.cpp shader/front_end.cpp shader/staged_sources.cpp
    stored_unit.cpp)
# What it takes to compile the builtins, which the build does too.
set(clang_sources files.cpp opencl_clang.cpp process.cpp text.cpp toolchain.cpp watched_file.cpp)

# The families of OpenCL C builtins. Each library is embedded as one text, in this order.
set(core common work_item math math_corrections synchronization)
set(extras common integer half conversions async_copy address_space atomics sub_group
           sub_group_non_uniform work_group pixels images)
set(originals common originals)

set(builtins "")
foreach(library extras core originals)
  set(${library}_source "")
  foreach(family IN LISTS ${library})
    list(APPEND builtins builtins/${family}.cl)
    file(READ builtins/${family}.cl text)
    string(APPEND ${library}_source "#line 1 \"builtins/${family}.cl\"\n${text}")
  endforeach()
endforeach()

# Hashing our own code leaves no version number that a change could forget to raise.
set(KC_FRONT_END_VERSION "")
foreach(source IN LISTS sources clang_sources builtins)
  file(SHA1 ${CMAKE_CURRENT_SOURCE_DIR}/${source} hash)
  string(SHA1 KC_FRONT_END_VERSION "${KC_FRONT_END_VERSION}${hash}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${clang_sources}
             ${builtins})
configure_file(builtins.cpp.in builtins.cpp @ONLY)

add_library(kernelcheck_clang OBJECT ${clang_sources} ${CMAKE_CURRENT_BINARY_DIR}/builtins.cpp)
kc_engine_target(kernelcheck_clang)
target_include_directories(kernelcheck_clang PUBLIC ../include)
target_include_directories(kernelcheck_clang SYSTEM PRIVATE ${KC_XXHASH_INCLUDE_DIR})
target_link_libraries(kernelcheck_clang PUBLIC fmt::fmt PRIVATE Boost::headers)

add_library(kernelcheck_bitcode OBJECT embedded_builtins.cpp)
kc_own_target(kernelcheck_bitcode)
target_compile_options(kernelcheck_bitcode PRIVATE -Wno-overlength-strings)
target_include_directories(kernelcheck_bitcode PRIVATE ../include ${CMAKE_CURRENT_BINARY_DIR})
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(kernelcheck_embed_builtins embed_builtins.cpp)
  kc_own_target(kernelcheck_embed_builtins)
  target_link_libraries(kernelcheck_embed_builtins PRIVATE kernelcheck_clang)
  add_custom_command(OUTPUT embedded_builtins.inc DEPENDS kernelcheck_embed_builtins
                     COMMAND kernelcheck_embed_builtins embedded_builtins.inc
                     COMMENT "Compiling the OpenCL C builtins")
  target_sources(kernelcheck_bitcode PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_builtins.inc)
endif()

target_sources(kernelcheck_framework PRIVATE ${sources} $<TARGET_OBJECTS:kernelcheck_clang>
               $<TARGET_OBJECTS:kernelcheck_bitcode>)
target_link_libraries(kernelcheck_framework PRIVATE $<BUILD_INTERFACE:Boost::headers>
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

target_sources(kernelcheck_framework PRIVATE shader/arguments.cpp)
if(kernelcheck_HAS_VULKAN)
  target_sources(kernelcheck_framework PRIVATE shader/reflector.cpp shader/shader.cpp
                 shader/spirv.cpp)
  target_link_libraries(kernelcheck_framework PRIVATE spirv-cross-core SPIRV-Tools-static)
endif()
