target_sources(kernelcheck_framework PRIVATE
  allowed_finding.cpp
  any_tensor.cpp
  arguments.cpp
  binding.cpp
  byte_ranges.cpp
  call.cpp
  constant.cpp
  dtype.cpp
  elements.cpp
  finding.cpp
  fp8.cpp
  images.cpp
  kernel.cpp
  launch.cpp
  layout.cpp
  options.cpp
  parallel.cpp
  pipeline.cpp
  poison.cpp
  program.cpp
  random_values.cpp
  reference.cpp
  result.cpp
  rng.cpp
  shape.cpp
  source.cpp
  spare_blocks.cpp
  storage.cpp
  variables.cpp
  views.cpp)

# A fused multiply-add would make a seed's numbers depend on the processor.
kc_simd_sources(kernelcheck_framework random_values.cpp rng.cpp)
