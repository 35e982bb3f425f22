kc_add_library(backends arguments.cpp backend_list.cpp ctest_resources.cpp device_health.cpp
               devices.cpp everywhere.cpp
               execute.cpp feature.cpp launch.cpp launch_limits.cpp muted_output.cpp one_by_one.cpp
               plan.cpp progress.cpp region_names.cpp registry.cpp repeat.cpp run_collector.cpp
               scheduler.cpp selection.cpp software_images.cpp step_order.cpp tracing.cpp
               transfers.cpp)
target_link_libraries(kernelcheck_backends PUBLIC kernelcheck::framework PRIVATE fmt::fmt)

add_subdirectory(cpu)
add_subdirectory(guards)
add_subdirectory(worker)
foreach(backend cuda opencl vulkan)
  string(TOUPPER ${backend} name)
  if(kernelcheck_HAS_${name})
    add_subdirectory(${backend})
  endif()
  target_compile_definitions(kernelcheck_backends PRIVATE
                             KC_HAS_${name}=$<BOOL:${kernelcheck_HAS_${name}}>)
endforeach()
