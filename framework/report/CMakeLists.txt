target_sources(kernelcheck_framework PRIVATE heat_map.cpp json.cpp lanes.cpp logs.cpp page.cpp
               record.cpp summary.cpp)
