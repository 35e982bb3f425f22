target_sources(kernelcheck_framework PRIVATE
  any_tensor.cpp
  byte_ranges.cpp
  call.cpp
  dtype.cpp
  elements.cpp
  launch.cpp
  layout.cpp
  options.cpp
  poison.cpp
  program.cpp
  result.cpp
  shape.cpp
  storage.cpp
  views.cpp)
