target_sources(kernelcheck_framework PRIVATE blame.cpp report.cpp runs.cpp verdict.cpp)
