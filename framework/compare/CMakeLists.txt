target_sources(kernelcheck_framework PRIVATE bound.cpp close.cpp comparison.cpp deviations.cpp
               values.cpp)
