target_sources(kernelcheck_framework PRIVATE
  accuracy.cpp bits.cpp bound.cpp close.cpp comparison.cpp deviations.cpp error_map.cpp
  error_sums.cpp hints.cpp
  loops.cpp place_patterns.cpp precision.cpp rejects.cpp scale.cpp screen.cpp
  value_patterns.cpp values.cpp)
target_link_libraries(kernelcheck_framework PRIVATE hwy::hwy)
kc_simd_sources(kernelcheck_framework loops.cpp screen.cpp)
